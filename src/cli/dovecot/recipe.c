#include "cli/dovecot/recipe.h"

#include "base/error.h"
#include "cli/dovecot/hooks.h"
#include "cli/dovecot/recipe_settings.h"
#include "cli/dovecot/replace_file.h"
#include "cli/dovecot/trial_config.h"
#include "cli/mailboxes/dovecot_tools.h"

#include <errno.h>
#include <glib/gstdio.h>

/* These paths start at the folder of dovecot.conf. */
#define SETTINGS_FILE "hamsift/dovecot.conf"
#define RELEASE_1_LINK "conf.d/95-hamsift.conf"

/* It stands last, because the recipe adds to the site's own settings. */
#define INCLUDE_LINE "!include_try " SETTINGS_FILE "\n"
#define INCLUDE_PATTERN "(?m)^[ \\t]*!include(?:_try)?[ \\t]+" SETTINGS_FILE "\\b.*\\n?"

typedef struct RecipeFile {
    char *path;
    char *text;
    int mode;
} RecipeFile;

struct Recipe {
    char *main_file;
    char *folder;     /* for the recipe's own files */
    char *site_text;  /* dovecot.conf without the recipe */
    char *settings;   /* the recipe's */
    char *junk;       /* the folder's full name */
    GArray *files;    /* of RecipeFile: the programs and scripts */
    Doveconf *wanted; /* all the settings, once the recipe is in force */
};

static char *beside(const char *main_file, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(main_file);
    return g_build_filename(folder, name, NULL);
}

static char *read_site_text(const char *main_file, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(main_file, &text, NULL, &cause)) {
        fail(error, EX_CONFIG, "%s", cause->message);
        return NULL;
    }
    g_auto(GStrv) pieces = g_regex_split_simple(INCLUDE_PATTERN, text, G_REGEX_RAW, 0);
    g_autofree char *rest = g_strjoinv("", pieces);
    return g_strconcat(rest, g_str_has_suffix(rest, "\n") ? "" : "\n", NULL);
}

static void file_clear(void *data)
{
    RecipeFile *file = data;
    g_free(file->path);
    g_free(file->text);
}

/* Takes `text`. */
static void add_file(Recipe *recipe, const char *folder, const char *name, char *text, int mode)
{
    RecipeFile file = {g_build_filename(folder, name, NULL), NULL, mode};
    file.text = text;
    g_array_append_val(recipe->files, file);
}

static bool check_site(const Recipe *recipe, const Doveconf *site, GError **error)
{
    g_autofree char *plugin =
        g_build_filename(doveconf_get(site, "mail_plugin_dir"), "lib95_imap_sieve_plugin.so", NULL);
    if (!g_file_test(plugin, G_FILE_TEST_EXISTS))
        return fail(error, EX_CONFIG, "Dovecot has no Sieve: install the package dovecot-sieve");
    g_autofree char *ours = g_strconcat(recipe->folder, "/", NULL);
    for (const char *const *path = doveconf_paths(site); *path; path++) {
        const char *value = doveconf_get(site, *path);
        if (strstr(value, ours) && g_str_has_suffix(value, ".sieve"))
            return fail(error, EX_CONFIG,
                        "Dovecot's own settings name %s; delete the lines of hamsift's earlier "
                        "recipe from them",
                        value);
    }
    return true;
}

static bool add_files(Recipe *recipe, const char *site_file, const char *socket, GError **error)
{
    g_autoptr(Doveconf) site = doveconf_load(site_file, "imap", error);
    if (!site || !check_site(recipe, site, error))
        return false;
    g_auto(DoveconfNamespace) namespace = doveconf_namespace(site);
    g_auto(RecipeSettings) settings = {0};
    if (!recipe_settings_make(site_file, &namespace, recipe->folder, &settings, error))
        return false;
    recipe->settings = g_strdup(settings.text->str);
    recipe->junk = g_strconcat(namespace.prefix, settings.junk, NULL);

    g_autofree char *hamsift = tool_hamsift_path();
    g_autofree char *full_socket = g_canonicalize_filename(socket, NULL);
    for (guint i = 0; i < settings.program_folders->len; i++)
        add_file(recipe, settings.program_folders->pdata[i], HOOK_PROGRAM,
                 hook_program(hamsift, full_socket), 0755);
    add_file(recipe, recipe->folder, SCORE_SCRIPT, hook_score_script(), 0644);
    add_file(recipe, recipe->folder, FILE_SCRIPT, hook_file_script(&namespace, settings.junk),
             0644);
    add_file(recipe, recipe->folder, MOVED_SCRIPT, hook_moved_script(&namespace, settings.junk),
             0644);
    return true;
}

/* The host's settings with `addition` in the place of any recipe. */
static TrialConfig *try_with(const Recipe *recipe, const char *addition, GError **error)
{
    g_autofree char *text = g_strconcat(recipe->site_text, addition, NULL);
    return trial_config_new(recipe->main_file, text, RELEASE_1_LINK, error);
}

Recipe *recipe_make(const char *main_file, const char *socket, GError **error)
{
    g_autoptr(Recipe) recipe = g_new(Recipe, 1);
    *recipe = (Recipe){g_strdup(main_file), beside(main_file, "hamsift"),
                       read_site_text(main_file, error),
                       .files = g_array_new(FALSE, FALSE, sizeof(RecipeFile))};
    g_array_set_clear_func(recipe->files, file_clear);
    g_autoptr(TrialConfig) site = recipe->site_text ? try_with(recipe, "", error) : NULL;
    if (!site)
        return NULL;
    if (!add_files(recipe, trial_config_path(site), socket, error)) {
        trial_config_reword(site, error);
        return NULL;
    }
    g_autoptr(TrialConfig) whole = try_with(recipe, recipe->settings, error);
    if (!whole)
        return NULL;
    recipe->wanted = doveconf_load(trial_config_path(whole), NULL, error);
    trial_config_reword(whole, error);
    return recipe->wanted ? g_steal_pointer(&recipe) : NULL;
}

void recipe_free(Recipe *recipe)
{
    g_free(recipe->main_file);
    g_free(recipe->folder);
    g_free(recipe->site_text);
    g_free(recipe->settings);
    g_free(recipe->junk);
    g_array_unref(recipe->files);
    g_clear_pointer(&recipe->wanted, doveconf_free);
    g_free(recipe);
}

const char *recipe_junk(const Recipe *recipe)
{
    return recipe->junk;
}

/* The mail users cannot write to the folder, so Dovecot could not save what it compiles. */
static bool compile(const TrialConfig *config, const char *script, GError **error)
{
    g_autofree char *output = tool_output(
        (const char *[]){"sievec", "-c", trial_config_path(config), script, NULL}, error);
    return output != NULL;
}

bool recipe_install(const Recipe *recipe, GError **error)
{
    g_autoptr(TrialConfig) whole = try_with(recipe, recipe->settings, error);
    if (!whole)
        return false;
    for (guint i = 0; i < recipe->files->len; i++) {
        const RecipeFile *file = &g_array_index(recipe->files, RecipeFile, i);
        if (!replace_file(file->path, file->text, file->mode, error) ||
            (g_str_has_suffix(file->path, ".sieve") && !compile(whole, file->path, error)))
            return false;
    }
    g_autofree char *settings_file = beside(recipe->main_file, SETTINGS_FILE);
    g_autofree char *link = beside(recipe->main_file, RELEASE_1_LINK);
    g_autofree char *main_text = g_strconcat(recipe->site_text, INCLUDE_LINE, NULL);
    return replace_file(settings_file, recipe->settings, 0644, error) &&
           replace_file(recipe->main_file, main_text, KEEP_MODE, error) &&
           (g_unlink(link) == 0 || errno == ENOENT ||
            fail(error, EX_CANTCREAT, "cannot remove %s: %s", link, g_strerror(errno)));
}

bool recipe_is_current(const Recipe *recipe)
{
    for (guint i = 0; i < recipe->files->len; i++) {
        const RecipeFile *file = &g_array_index(recipe->files, RecipeFile, i);
        g_autofree char *text = NULL;
        GStatBuf status;
        if (!g_file_get_contents(file->path, &text, NULL, NULL) || !g_str_equal(text, file->text) ||
            g_stat(file->path, &status) != 0 || ((int)status.st_mode & file->mode) != file->mode)
            return false;
    }
    g_autoptr(Doveconf) actual = doveconf_load(recipe->main_file, NULL, NULL);
    return actual && doveconf_equal(actual, recipe->wanted);
}

RecipeFound recipe_find(const char *main_file)
{
    g_autofree char *link = beside(main_file, RELEASE_1_LINK);
    g_autofree char *text = NULL;
    if (g_file_test(link, G_FILE_TEST_EXISTS))
        return RECIPE_OF_RELEASE_1;
    return g_file_get_contents(main_file, &text, NULL, NULL) &&
                   g_regex_match_simple(INCLUDE_PATTERN, text, G_REGEX_RAW, 0)
               ? RECIPE_INCLUDED
               : RECIPE_NONE;
}
