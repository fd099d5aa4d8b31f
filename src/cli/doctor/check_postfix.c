/* Whether mail that enters Postfix gets to the milter, and to its user's model. */
#include "cli/doctor/check_addresses.h"
#include "cli/doctor/postfix_milters.h"
#include "config/postfix_syntax.h"

#include <string.h>

/* Why an SMTP service does not pass all its mail to hamsift. */
typedef enum Bypass {
    BYPASS_NONE,
    BYPASS_SWITCHED_OFF,
    BYPASS_PROXY,
    BYPASS_UNLISTED,
    BYPASS_MAPPED,
} Bypass;

static Service service_of(const Inspection *inspection, const char *name, const char *parameter)
{
    return (Service){name, parameter, postconf_is_chrooted(inspection->postconf, name)};
}

/* Port 25, directly or behind postscreen. Other services often skip milters on purpose. */
static bool takes_outside_mail(const char *service)
{
    return g_regex_match_simple("(^|:)(smtp|25)/inet$|/pass$", service, G_REGEX_RAW, 0);
}

static bool takes_submissions(const char *service)
{
    return g_regex_match_simple("(^|:)(submissions?|smtps|587|465)/inet$", service, G_REGEX_RAW, 0);
}

/* Tables cannot be listed, so this asks them about addresses that stand for any outside client.
 * They are reserved for examples (RFC 5737, RFC 9637), and serve only as keys. */
static Bypass check_milter_maps(const Inspection *inspection, const Service *service)
{
    static const char *const clients[] = {"192.0.2.77", "203.0.113.77", "3fff::77"};
    const Postconf *postconf = inspection->postconf;
    const char *maps = postconf_get(postconf, service->name, "smtpd_milter_maps");
    bool has_ipv6 = !g_str_equal(postconf_get(postconf, NULL, "inet_protocols"), "ipv4");
    g_autoptr(GHashTable) checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(clients) && (has_ipv6 || !strchr(clients[i], ':')); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *mapped = postconf_look_up(postconf, maps, clients[i], &error);
        if (error) {
            findings_add(inspection->findings, STATUS_PROBLEM,
                         "mend the table, or run `hamsift doctor` as root",
                         "cannot read the smtpd_milter_maps of %s: %s", service->name,
                         error->message);
            return BYPASS_NONE;
        }
        const char *list =
            mapped ? mapped : postconf_get(postconf, service->name, service->parameter);
        if (g_hash_table_add(checked, g_strdup(list)) &&
            !postfix_milters_check(inspection, service, list))
            return mapped ? BYPASS_MAPPED : BYPASS_UNLISTED;
    }
    if (*maps)
        findings_add(inspection->findings, STATUS_NOTE, NULL,
                     "%s does not score mail from clients for which smtpd_milter_maps (%s) leaves "
                     "hamsift out",
                     service->name, maps);
    return BYPASS_NONE;
}

static Bypass check_smtp_server(const Inspection *inspection, const char *name)
{
    g_autofree char *options =
        g_ascii_strdown(postconf_get(inspection->postconf, name, "receive_override_options"), -1);
    if (strstr(options, "no_milters"))
        return BYPASS_SWITCHED_OFF;
    if (*postconf_get(inspection->postconf, name, "smtpd_proxy_filter"))
        return BYPASS_PROXY;
    Service service = service_of(inspection, name, "smtpd_milters");
    return check_milter_maps(inspection, &service);
}

static void report_bypass(const Inspection *inspection, const char *name, Bypass bypass,
                          Status status)
{
    Findings *findings = inspection->findings;
    Service service = service_of(inspection, name, "smtpd_milters");
    g_autofree char *fix = postfix_milters_naming_fix(inspection, &service);
    if (bypass == BYPASS_SWITCHED_OFF)
        findings_add(findings, status,
                     "take no_milters out of receive_override_options, then run: postfix reload",
                     "%s has all milters switched off", name);
    else if (bypass == BYPASS_PROXY)
        findings_add(findings, STATUS_PROBLEM,
                     "in master.cf, list hamsift in the smtpd_milters of the service that takes "
                     "mail back from the proxy, or remove smtpd_proxy_filter",
                     "%s has an smtpd_proxy_filter, which hides every message from milters", name);
    else if (bypass == BYPASS_MAPPED)
        findings_add(findings, STATUS_PROBLEM,
                     "add hamsift to that table's results, or keep the table to clients that you "
                     "trust; then run: postfix reload",
                     "%s does not pass outside mail to hamsift: smtpd_milter_maps (%s) overrides "
                     "smtpd_milters",
                     name, postconf_get(inspection->postconf, name, "smtpd_milter_maps"));
    else
        findings_add(findings, status, fix,
                     "%s does not pass mail to hamsift: its smtpd_milters is \"%s\"", name,
                     postconf_get(inspection->postconf, name, service.parameter));
}

static void check_smtp_servers(const Inspection *inspection)
{
    g_auto(GStrv) names = postconf_services(inspection->postconf, "smtpd");
    g_autofree Bypass *bypasses = g_new0(Bypass, g_strv_length(names));
    bool has_port_25 = false;
    bool scores_any = false;
    const char *second_stage = NULL; /* a service that scores, and may follow a proxy filter */
    for (size_t i = 0; names[i]; i++) {
        bypasses[i] = check_smtp_server(inspection, names[i]);
        has_port_25 |= takes_outside_mail(names[i]);
        scores_any |= bypasses[i] == BYPASS_NONE;
        if (bypasses[i] == BYPASS_NONE && !takes_outside_mail(names[i]) &&
            !takes_submissions(names[i]))
            second_stage = names[i];
    }
    for (size_t i = 0; names[i]; i++) {
        bool matters = takes_outside_mail(names[i]) || (!scores_any && !has_port_25);
        if (matters && bypasses[i] == BYPASS_PROXY && second_stage)
            findings_add(inspection->findings, STATUS_NOTE, NULL,
                         "mail to %s is scored only if its smtpd_proxy_filter hands it on to %s",
                         names[i], second_stage);
        else if (matters && bypasses[i] != BYPASS_NONE)
            report_bypass(inspection, names[i], bypasses[i],
                          scores_any ? STATUS_WARNING : STATUS_PROBLEM);
    }
    if (!*names)
        findings_add(inspection->findings, STATUS_WARNING, "switch on smtpd in master.cf",
                     "Postfix takes no mail by SMTP");
}

/* Mail from the sendmail command need not be scored, but a wrong name for the milter stops it. */
static void check_local_mail(const Inspection *inspection)
{
    g_auto(GStrv) names = postconf_services(inspection->postconf, "cleanup");
    for (char **name = names; *name; name++) {
        Service service = service_of(inspection, *name, "non_smtpd_milters");
        postfix_milters_check(inspection, &service,
                              postconf_get(inspection->postconf, *name, service.parameter));
    }
}

/* The mail name is a local domain by default, and on some hosts it is a virtual domain. */
static void check_hosted_domains(Findings *findings, const Setup *setup, const Postconf *postconf)
{
    const char *hosted = postconf_get(postconf, NULL, "virtual_mailbox_domains");
    const json_t *domains = json_object_get(setup->health, "local_domains");
    for (size_t i = 0; i < json_array_size(domains); i++) {
        const char *domain = json_string_value(json_array_get(domains, i));
        if (postconf_lists_domain(postconf, hosted, domain))
            findings_add(findings, STATUS_WARNING,
                         "set users.local_domains to the domains of mydestination; first export "
                         "the models of that domain's users, and then import them under their "
                         "addresses",
                         "%s is in virtual_mailbox_domains and in users.local_domains, so each of "
                         "its mailboxes shares a model with the login of the same name",
                         domain);
    }
}

static void check_addresses(Findings *findings, const Setup *setup, const Postconf *postconf)
{
    static const struct {
        const char *parameter;
        const char *program; /* which uses it */
        const char *key;
    } maps[] = {
        {"canonical_maps", "cleanup", "virtual"},
        {"recipient_canonical_maps", "cleanup", "virtual"},
        {"virtual_alias_maps", "cleanup", "virtual"},
        {"alias_maps", "local", "aliases"},
    };
    findings->check = "addresses";
    bool has_table = false;
    const char *destinations = postconf_get(postconf, NULL, "mydestination");
    g_auto(GStrv) domains = postfix_list_domains(destinations, &has_table);
    doctor_check_local_domains(findings, setup, "mydestination", domains);
    if (has_table)
        findings_add(findings, STATUS_WARNING,
                     "make sure that users.local_domains lists the domains in that table",
                     "mydestination (%s) has a table, which doctor cannot list", destinations);
    check_hosted_domains(findings, setup, postconf);
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        g_auto(GStrv) tables = postconf_items_in_use(postconf, maps[i].program, maps[i].parameter);
        doctor_check_alias_tables(findings, setup, maps[i].parameter, tables, maps[i].key);
    }
    doctor_check_delimiters(findings, setup, "recipient_delimiter",
                            postconf_get(postconf, NULL, "recipient_delimiter"));
}

bool doctor_check_postfix(Findings *findings, const Setup *setup)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Postconf) postconf = postconf_load(&error);
    if (error)
        findings_add(findings, STATUS_PROBLEM, "mend what `postfix check` reports",
                     "cannot read Postfix's settings: %s", error->message);
    if (!postconf)
        return error != NULL;
    Inspection inspection = {findings, setup->milter, postconf,
                             postconf_get(postconf, NULL, "queue_directory")};
    check_smtp_servers(&inspection);
    check_local_mail(&inspection);
    check_addresses(findings, setup, postconf);
    return true;
}
