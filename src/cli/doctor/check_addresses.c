#include "cli/doctor/check_addresses.h"

#include "cli/output.h"
#include "cli/same_file.h"
#include "config/postfix_syntax.h"

#include <string.h>

#define THEN_RELOAD "in hamsift.conf, then run: hamsift reload"

static const char *item_of(const Setup *setup, const char *key, size_t index)
{
    return json_string_value(json_array_get(json_object_get(setup->health, key), index));
}

static bool is_local(const Setup *setup, const char *domain)
{
    g_autofree char *wanted = g_hostname_to_ascii(domain);
    const char *listed;
    for (size_t i = 0; wanted && (listed = item_of(setup, "local_domains", i)); i++) {
        g_autofree char *ascii = g_hostname_to_ascii(listed);
        if (ascii && g_ascii_strcasecmp(ascii, wanted) == 0)
            return true;
    }
    return false;
}

void doctor_check_local_domains(Findings *findings, const Setup *setup, const char *setting,
                                char **domains)
{
    g_autoptr(GString) missing = g_string_new("");
    g_autoptr(GString) all = g_string_new("");
    for (char **domain = domains; *domain; domain++) {
        g_string_append_printf(all, "%s\"%s\"", all->len ? ", " : "", *domain);
        /* No mail from outside comes for these. */
        bool is_internal = g_str_has_prefix(*domain, "localhost.") || **domain == '[' ||
                           g_str_equal(*domain, "localhost");
        if (!is_internal && !is_local(setup, *domain))
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", *domain);
    }
    if (missing->len == 0)
        return;
    g_autofree char *fix =
        g_strdup_printf("set users.local_domains to [%s] " THEN_RELOAD, all->str);
    findings_add(findings, STATUS_PROBLEM, fix,
                 "%s lists %s, and users.local_domains does not, so the milter does not score "
                 "that mail with the logins' own models",
                 setting, missing->str);
}

static bool reads_file(const Setup *setup, const char *key, const char *path)
{
    const char *table;
    for (size_t i = 0; (table = item_of(setup, key, i)); i++)
        if (postfix_table_source(table) && is_same_file(postfix_table_source(table), path))
            return true;
    return false;
}

static void report_unread(Findings *findings, const Setup *setup, const char *setting,
                          const char *table, const char *key)
{
    const char *path = postfix_table_source(table);
    bool has_user_models = integer_of(setup->health, "user_models") > 0;
    if (!path) {
        findings_add(findings, has_user_models ? STATUS_PROBLEM : STATUS_WARNING,
                     "score at delivery, where the mailbox is known: hamsift setup dovecot",
                     "%s has %s, which hamsift cannot read, so mail through those aliases gets "
                     "the site's verdict and not the user's own",
                     setting, table);
    } else if (has_user_models || g_str_equal(key, "virtual")) {
        /* Every host has an aliases file, so that alone is no reason to warn. */
        g_autofree char *fix = g_strdup_printf("add \"%s\" to users.%s " THEN_RELOAD, path, key);
        findings_add(findings, STATUS_WARNING, fix,
                     "%s has %s, and users.%s does not, so mail through those aliases gets the "
                     "site's verdict and not the user's own",
                     setting, table, key);
    }
}

/* Postfix's default names the NIS table even on hosts without NIS. The other table is that of the
 * recipe for reporting by forwarding. */
static bool leads_to_no_user(const char *table)
{
    return g_str_equal(table, "nis:mail.aliases") || strstr(table, "@hamsift.invalid");
}

void doctor_check_alias_tables(Findings *findings, const Setup *setup, const char *setting,
                               char **tables, const char *key)
{
    for (; *tables && !setup->scores_at_delivery; tables++) {
        const char *path = postfix_table_source(*tables);
        if (!leads_to_no_user(*tables) && !(path && reads_file(setup, key, path)))
            report_unread(findings, setup, setting, *tables, key);
    }
}

void doctor_check_delimiters(Findings *findings, const Setup *setup, const char *setting,
                             const char *delimiters)
{
    const char *ours = text_of(setup->health, "delimiter");
    if (setup->scores_at_delivery || !delimiters[strspn(delimiters, ours)])
        return;
    g_autofree char *fix =
        g_strdup_printf("set users.delimiter to \"%s\" " THEN_RELOAD, delimiters);
    findings_add(findings, STATUS_WARNING, fix,
                 "%s is \"%s\" and users.delimiter is \"%s\", so an address with an extension can "
                 "miss its user's model",
                 setting, delimiters, ours);
}
