#include "cli/mailboxes/doveconf.h"

#include "base/error.h"
#include "cli/mailboxes/dovecot_tools.h"

#include <string.h>

struct Doveconf {
    bool is_2_3;
    GHashTable *values;
    GPtrArray *paths;    /* owns the keys of `values` */
    GPtrArray *sections; /* their paths */
};

const char *doveconf_main_file(void)
{
    static const char *const usual[] = {"/etc/dovecot/dovecot.conf",
                                        "/usr/local/etc/dovecot/dovecot.conf"};
    g_autofree char *program = g_find_program_in_path("doveconf");
    for (size_t i = 0; program && i < G_N_ELEMENTS(usual); i++)
        if (g_file_test(usual[i], G_FILE_TEST_EXISTS))
            return usual[i];
    return NULL;
}

static char *unquote(const char *text)
{
    if (*text != '"')
        return g_strdup(text);
    GString *plain = g_string_new("");
    for (text++; *text && *text != '"'; text++) {
        text += text[0] == '\\' && text[1];
        g_string_append_c(plain, *text);
    }
    return g_string_free(plain, FALSE);
}

/* `around` holds the names of the open sections, each followed by a tab. */
static void read_line(Doveconf *doveconf, GString *around, char *line)
{
    char *equals = strstr(line, " =");
    char *space = strchr(line, ' ');
    if (g_str_equal(line, "}") && around->len > 0) {
        const char *tab = memrchr(around->str, '\t', around->len - 1);
        g_string_truncate(around, tab ? (size_t)(tab + 1 - around->str) : 0);
    } else if (equals && equals == space) {
        char *path = g_strdup_printf("%s%.*s", around->str, (int)(equals - line), line);
        g_ptr_array_add(doveconf->paths, path);
        g_hash_table_replace(doveconf->values, path, unquote(g_strchug(equals + 2)));
    } else if (space && g_str_has_suffix(line, " {")) {
        line[strlen(line) - strlen(" {")] = '\0';
        g_autofree char *name = unquote(*space ? space + 1 : "");
        g_string_append_printf(around, "%.*s%s%s", (int)(space - line), line, *name ? " " : "",
                               name);
        g_ptr_array_add(doveconf->sections, g_strdup(around->str));
        g_string_append_c(around, '\t');
    }
}

Doveconf *doveconf_load(const char *file, const char *protocol, GError **error)
{
    g_autofree char *filter = protocol ? g_strconcat("protocol=", protocol, NULL) : NULL;
    g_autofree char *output = tool_output(
        (const char *[]){"doveconf", "-a", "-c", file, filter ? "-f" : NULL, filter, NULL}, error);
    if (!output) {
        if (error)
            (*error)->code = EX_CONFIG;
        return NULL;
    }
    Doveconf *doveconf = g_new(Doveconf, 1);
    *doveconf = (Doveconf){
        .is_2_3 = g_str_has_prefix(output, "# 2.3."),
        .values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .paths = g_ptr_array_new_null_terminated(1, g_free, TRUE),
        .sections = g_ptr_array_new_with_free_func(g_free),
    };
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    g_autoptr(GString) around = g_string_new("");
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line) != '#')
            read_line(doveconf, around, *line);
    return doveconf;
}

void doveconf_free(Doveconf *doveconf)
{
    g_hash_table_unref(doveconf->values);
    g_ptr_array_unref(doveconf->paths);
    g_ptr_array_unref(doveconf->sections);
    g_free(doveconf);
}

bool doveconf_is_2_3(const Doveconf *doveconf)
{
    return doveconf->is_2_3;
}

const char *doveconf_get(const Doveconf *doveconf, const char *path)
{
    const char *value = g_hash_table_lookup(doveconf->values, path);
    return value ? value : "";
}

const char *const *doveconf_paths(const Doveconf *doveconf)
{
    return (const char *const *)doveconf->paths->pdata;
}

bool doveconf_equal(const Doveconf *a, const Doveconf *b)
{
    for (const char *const *path = doveconf_paths(a); *path; path++)
        if (!g_str_equal(doveconf_get(a, *path), doveconf_get(b, *path)))
            return false;
    return g_hash_table_size(a->values) == g_hash_table_size(b->values);
}

static const char *get_in(const Doveconf *doveconf, const char *section, const char *name)
{
    g_autofree char *path = g_strconcat(section, "\t", name, NULL);
    return doveconf_get(doveconf, path);
}

static const char *find_inbox_section(const Doveconf *doveconf)
{
    for (guint i = 0; i < doveconf->sections->len; i++) {
        const char *section = doveconf->sections->pdata[i];
        if (g_str_has_prefix(section, "namespace") &&
            g_str_equal(get_in(doveconf, section, "inbox"), "yes"))
            return section;
    }
    return "namespace inbox";
}

static void folder_clear(void *folder)
{
    g_free(((DoveconfFolder *)folder)->name);
}

/* Adds a folder for each section whose path is `start` and a name. */
static void add_folders(const Doveconf *doveconf, const char *start, GArray *folders)
{
    for (guint i = 0; i < doveconf->sections->len; i++) {
        const char *section = doveconf->sections->pdata[i];
        if (!g_str_has_prefix(section, start) || strchr(section + strlen(start), '\t'))
            continue;
        const char *name = get_in(doveconf, section, "name");
        const char *automatic = get_in(doveconf, section, "auto");
        DoveconfFolder folder = {g_strdup(*name ? name : section + strlen(start)),
                                 get_in(doveconf, section, "special_use"),
                                 *automatic && !g_str_equal(automatic, "no")};
        g_array_append_val(folders, folder);
    }
}

/* A variable, such as the owner in "shared/%%u/", ends the name. */
static void add_mixed_folder(const char *name, GArray *folders)
{
    size_t size = strcspn(name, "%$");
    if (size > 0)
        g_array_append_vals(folders,
                            &(DoveconfFolder){g_strndup(name, size), .special_use = "\\All"}, 1);
}

/* The lazy_expunge plugin keeps what is expunged from any folder. And people copy spam into a
 * shared folder to show it to others. */
static void add_mixed_folders(const Doveconf *doveconf, GArray *folders)
{
    add_mixed_folder(
        doveconf_get(doveconf, doveconf->is_2_3 ? "plugin\tlazy_expunge" : "lazy_expunge_mailbox"),
        folders);
    for (guint i = 0; i < doveconf->sections->len; i++) {
        const char *section = doveconf->sections->pdata[i];
        const char *type = get_in(doveconf, section, "type");
        if (g_str_has_prefix(section, "namespace") &&
            (g_str_equal(type, "shared") || g_str_equal(type, "public")))
            add_mixed_folder(get_in(doveconf, section, "prefix"), folders);
    }
}

DoveconfNamespace doveconf_namespace(const Doveconf *doveconf)
{
    const char *inbox = find_inbox_section(doveconf);
    DoveconfNamespace namespace = {g_strchug(g_strdup(inbox + strlen("namespace"))),
                                   get_in(doveconf, inbox, "prefix"),
                                   g_array_new(FALSE, FALSE, sizeof(DoveconfFolder))};
    g_array_set_clear_func(namespace.folders, folder_clear);
    g_autofree char *start = g_strconcat(inbox, "\tmailbox ", NULL);
    add_folders(doveconf, "mailbox ", namespace.folders); /* in 2.4, these hold in any namespace */
    add_folders(doveconf, start, namespace.folders);
    add_mixed_folders(doveconf, namespace.folders);
    return namespace;
}

void doveconf_namespace_clear(DoveconfNamespace *namespace)
{
    g_free(namespace->name);
    g_clear_pointer(&namespace->folders, g_array_unref);
}
