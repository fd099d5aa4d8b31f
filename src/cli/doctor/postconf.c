#include "cli/doctor/postconf.h"

#include "base/error.h"
#include "config/mail_host.h"
#include "config/postfix_syntax.h"

#include <string.h>

#define USUAL_MAIN_CF "/etc/postfix/main.cf"

/* Both are keyed as postconf prints them: "name", or "service/type/name". */
struct Postconf {
    GHashTable *parameters;
    GHashTable *fields; /* the columns of master.cf */
};

/* What one of Postfix's programs prints, or NULL. `postmap` fails silently for a missing key, so a
 * failure sets `error` only if the program names a fault. */
static char *run_program(char **command, GError **error)
{
    g_autofree char *output = NULL;
    g_autofree char *complaints = NULL;
    g_autoptr(GError) cause = NULL;
    int status;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &complaints,
                      &status, &cause))
        fail(error, EX_UNAVAILABLE, "%s", cause->message);
    else if (g_spawn_check_wait_status(status, NULL))
        return g_steal_pointer(&output);
    else if (strstr(complaints, "fatal:") || strstr(complaints, "error:"))
        fail(error, EX_CONFIG, "%s", g_strdelimit(g_strstrip(complaints), "\n", ' '));
    return NULL;
}

/* Adds the "key = value" lines that postconf prints. */
static bool read_into(GHashTable *table, char *program, char *options, GError **error)
{
    g_autofree char *output = run_program((char *[]){program, options, NULL}, error);
    if (!output)
        return false;
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *equals = strstr(*line, " =");
        if (equals)
            g_hash_table_insert(table, g_strndup(*line, (size_t)(equals - *line)),
                                g_strstrip(g_strdup(equals + 2)));
    }
    return true;
}

Postconf *postconf_load(GError **error)
{
    g_autofree char *program = g_find_program_in_path("postconf");
    if (!program) /* cron's PATH has no sbin */
        program = g_find_program_in_path(POSTCONF_PATH);
    if (!program)
        return NULL;
    g_autoptr(Postconf) postconf = g_new(Postconf, 1);
    postconf->parameters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    postconf->fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bool is_expected = g_getenv("MAIL_CONFIG") || g_file_test(USUAL_MAIN_CF, G_FILE_TEST_EXISTS);
    bool is_read = read_into(postconf->parameters, program, "-x", is_expected ? error : NULL) &&
                   read_into(postconf->parameters, program, "-xP", error) &&
                   read_into(postconf->fields, program, "-F", error);
    return is_read ? g_steal_pointer(&postconf) : NULL;
}

void postconf_free(Postconf *postconf)
{
    g_hash_table_unref(postconf->parameters);
    g_hash_table_unref(postconf->fields);
    g_free(postconf);
}

static const char *of_service(GHashTable *table, const char *service, const char *name)
{
    g_autofree char *key = g_strconcat(service, "/", name, NULL);
    return g_hash_table_lookup(table, key);
}

bool postconf_overrides(const Postconf *postconf, const char *service, const char *name)
{
    return of_service(postconf->parameters, service, name) != NULL;
}

const char *postconf_get(const Postconf *postconf, const char *service, const char *name)
{
    const char *value = service ? of_service(postconf->parameters, service, name) : NULL;
    if (!value)
        value = g_hash_table_lookup(postconf->parameters, name);
    return value ? value : "";
}

char **postconf_services(const Postconf *postconf, const char *program)
{
    g_autoptr(GStrvBuilder) services = g_strv_builder_new();
    g_autoptr(GList) keys =
        g_list_sort(g_hash_table_get_keys(postconf->fields), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        g_auto(GStrv) words = postfix_list_split(g_hash_table_lookup(postconf->fields, key->data));
        g_autofree char *service = g_path_get_dirname(key->data);
        if (g_str_has_suffix(key->data, "/command") && g_strcmp0(words[0], program) == 0)
            g_strv_builder_add(services, service);
    }
    return g_strv_builder_end(services);
}

bool postconf_is_chrooted(const Postconf *postconf, const char *service)
{
    const char *column = of_service(postconf->fields, service, "chroot");
    if (g_strcmp0(column, "-") == 0)
        return g_ascii_strtod(postconf_get(postconf, NULL, "compatibility_level"), NULL) < 1;
    return g_strcmp0(column, "y") == 0;
}

char **postconf_items_in_use(const Postconf *postconf, const char *program, const char *name)
{
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    g_auto(GStrv) services = postconf_services(postconf, program);
    for (char **service = services; *service; service++) {
        g_auto(GStrv) items = postfix_list_split(postconf_get(postconf, *service, name));
        for (char **item = items; *item; item++)
            if (!g_ptr_array_find_with_equal_func(distinct, *item, g_str_equal, NULL))
                g_ptr_array_add(distinct, g_strdup(*item));
    }
    g_ptr_array_add(distinct, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&distinct), FALSE);
}

char *postconf_look_up(const Postconf *postconf, const char *tables, const char *key,
                       GError **error)
{
    g_autofree char *postmap =
        g_build_filename(postconf_get(postconf, NULL, "command_directory"), "postmap", NULL);
    g_auto(GStrv) items = postfix_list_split(tables);
    for (char **table = items; *table; table++) {
        /* A proxied table would need Postfix to be running. */
        char *direct = *table + (g_str_has_prefix(*table, "proxy:") ? strlen("proxy:") : 0);
        g_autoptr(GError) cause = NULL;
        char *value =
            strchr(direct, ':')
                ? run_program((char *[]){postmap, "-q", (char *)key, "--", direct, NULL}, &cause)
                : NULL;
        if (value)
            return g_strstrip(value);
        if (cause) {
            g_propagate_error(error, g_steal_pointer(&cause));
            break;
        }
    }
    return NULL;
}

bool postconf_lists_domain(const Postconf *postconf, const char *list, const char *domain)
{
    bool has_table = false;
    g_auto(GStrv) domains = postfix_list_domains(list, &has_table);
    for (char **listed = domains; *listed; listed++)
        if (g_ascii_strcasecmp(*listed, domain) == 0)
            return true;
    g_autofree char *found = has_table ? postconf_look_up(postconf, list, domain, NULL) : NULL;
    return found != NULL;
}
