/* The Dovecot settings of the recipe, which add to the site's own and take none away.
 * Private to this folder. */
#pragma once

#include "cli/mailboxes/doveconf.h"

#define SCORE_SCRIPT "score.sieve"
#define FILE_SCRIPT "file.sieve"
#define MOVED_SCRIPT "moved.sieve"

typedef struct RecipeSettings {
    GString *text;
    const char *junk;           /* the folder for spam, without the prefix */
    GPtrArray *program_folders; /* where Sieve will look for the hook program */
} RecipeSettings;

void recipe_settings_clear(RecipeSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecipeSettings, recipe_settings_clear)

/* `site_file` is a dovecot.conf without the recipe, and `folder` will hold the scripts. `settings`
 * starts zeroed, and must not outlive `namespace`. */
bool recipe_settings_make(const char *site_file, const DoveconfNamespace *namespace,
                          const char *folder, RecipeSettings *settings, GError **error);
