/* The Dovecot recipe: the files that fit hamsift into this host's own Dovecot settings. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Recipe Recipe;

/* Works the recipe out from the settings in `main_file`, less any earlier recipe, and has Dovecot
 * check the result. It changes nothing. `socket` is the daemon's. Fails with EX_CONFIG. */
Recipe *recipe_make(const char *main_file, const char *socket, GError **error);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

/* The full name of the folder that gets spam. */
const char *recipe_junk(const Recipe *recipe);

/* Writes the files and compiles the scripts, and only then has dovecot.conf include them. */
bool recipe_install(const Recipe *recipe, GError **error);

/* Whether the files are as recipe_install leaves them, and no later setting overrides them. */
bool recipe_is_current(const Recipe *recipe);

typedef enum RecipeFound { RECIPE_NONE, RECIPE_OF_RELEASE_1, RECIPE_INCLUDED } RecipeFound;

RecipeFound recipe_find(const char *main_file);
