#include "cli/dovecot/trial_config.h"

#include "base/error.h"
#include "cli/dovecot/replace_file.h"

#include <errno.h>
#include <glib/gstdio.h>

struct TrialConfig {
    char *real_folder;
    char *folder;
    char *path;
    GPtrArray *made; /* paths, each after its folder */
};

/* Links to each entry of `from`, but makes real folders on the way to `left_out`. */
static bool mirror(TrialConfig *config, const char *from, const char *to, const char *left_out)
{
    g_autoptr(GDir) folder = g_dir_open(from, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *start = g_strconcat(name, "/", NULL);
        char *copy = g_build_filename(to, name, NULL);
        g_ptr_array_add(config->made, copy);
        if (g_str_equal(name, left_out) || g_str_equal(copy, config->path))
            continue;
        if (g_str_has_prefix(left_out, start)
                ? g_mkdir(copy, 0700) != 0 ||
                      !mirror(config, source, copy, left_out + strlen(start))
                : symlink(source, copy) != 0)
            return false;
    }
    return folder != NULL;
}

TrialConfig *trial_config_new(const char *main_file, const char *main_text, const char *left_out,
                              GError **error)
{
    g_autoptr(TrialConfig) config = g_new(TrialConfig, 1);
    *config = (TrialConfig){g_path_get_dirname(main_file), g_dir_make_tmp("hamsift-XXXXXX", NULL),
                            .made = g_ptr_array_new_with_free_func(g_free)};
    if (config->folder) {
        g_ptr_array_add(config->made, config->folder);
        config->path = g_strconcat(config->folder, main_file + strlen(config->real_folder), NULL);
    }
    if (!config->folder || !mirror(config, config->real_folder, config->folder, left_out)) {
        fail(error, EX_CANTCREAT, "cannot copy %s into %s: %s", config->real_folder,
             g_get_tmp_dir(), g_strerror(errno));
        return NULL;
    }
    return replace_file(config->path, main_text, 0600, error) ? g_steal_pointer(&config) : NULL;
}

void trial_config_free(TrialConfig *config)
{
    for (guint i = config->made->len; i-- > 0;)
        (void)g_remove(config->made->pdata[i]);
    g_ptr_array_unref(config->made);
    g_free(config->real_folder);
    g_free(config->path);
    g_free(config);
}

const char *trial_config_path(const TrialConfig *config)
{
    return config->path;
}

void trial_config_reword(const TrialConfig *config, GError **error)
{
    if (!error || !*error)
        return;
    GString *message = g_string_new((*error)->message);
    g_string_replace(message, config->folder, config->real_folder, 0);
    g_free((*error)->message);
    (*error)->message = g_string_free(message, FALSE);
}
