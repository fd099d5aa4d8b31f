/* Whether Postfix's services name the milter, and can get to it. */
#include "cli/doctor/doctor.h"
#include "cli/doctor/postconf.h"
#include "cli/doctor/socket_access.h"
#include "config/postfix_syntax.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_SOCKET "hamsift/milter.sock"

typedef struct Inspection {
    Findings *findings;
    const Endpoint *milter;
    const Postconf *postconf;
    const char *queue;
} Inspection;

/* One service of master.cf, and the parameter that lists its milters. */
typedef struct Service {
    const char *name;
    const char *parameter;
    bool is_chrooted;
} Service;

/* The milter's path from the queue folder on, or NULL if it lies elsewhere. */
static char *path_in_queue(const Inspection *inspection)
{
    g_autofree char *queue = realpath(inspection->queue, NULL);
    g_autofree char *path = realpath(inspection->milter->name, NULL);
    bool is_inside = queue && path && g_str_has_prefix(path, queue) && path[strlen(queue)] == '/';
    return is_inside ? g_strdup(path + strlen(queue) + 1) : NULL;
}

/* How the service must name the milter, or NULL if no name would reach it. */
static char *right_address(const Inspection *inspection, const Service *service)
{
    const Endpoint *milter = inspection->milter;
    if (milter->family != AF_UNIX) {
        bool is_everywhere = milter->name[strspn(milter->name, "0.:")] == '\0';
        const char *host = is_everywhere ? "127.0.0.1" : milter->name;
        return strchr(host, ':') ? g_strdup_printf("inet:[%s]:%u", host, milter->port)
                                 : g_strdup_printf("inet:%s:%u", host, milter->port);
    }
    g_autofree char *inside = path_in_queue(inspection);
    if (!inside && service->is_chrooted)
        return NULL;
    return g_strconcat("unix:", inside ? inside : milter->name, NULL);
}

static char *naming_fix(const Inspection *inspection, const Service *service)
{
    g_autofree char *address = right_address(inspection, service);
    g_autofree char *move =
        address ? g_strdup("")
                : g_strdup_printf("set milter.socket in hamsift.conf to \"unix:%s/" USUAL_SOCKET
                                  "\", restart hamsift, ",
                                  inspection->queue);
    bool is_in_master = postconf_overrides(inspection->postconf, service->name, service->parameter);
    return g_strdup_printf("%slist %s in %s in %s, then run: postfix reload", move,
                           address ? address : "unix:" USUAL_SOCKET, service->parameter,
                           is_in_master ? "master.cf" : "main.cf");
}

/* As endpoint_parse, but the port may be a name from /etc/services. */
static bool parse_address(const char *address, Endpoint *endpoint)
{
    const char *colon = g_str_has_prefix(address, "inet:") ? strrchr(address, ':') : NULL;
    const struct servent *known = colon ? getservbyname(colon + 1, "tcp") : NULL;
    g_autofree char *numeric = known ? g_strdup_printf("%.*s:%u", (int)(colon - address), address,
                                                       g_ntohs((uint16_t)known->s_port))
                                     : NULL;
    return endpoint_parse(numeric ? numeric : address, endpoint, NULL);
}

static bool is_in_queue_at(const Inspection *inspection, const char *path)
{
    g_autofree char *joined = g_build_filename(inspection->queue, path, NULL);
    return doctor_socket_is_at(joined, inspection->milter);
}

/* Whether the admin meant our milter, even if the service cannot get to it by that name. */
static bool means_milter(const Inspection *inspection, const Endpoint *named)
{
    if (named->family == AF_UNIX && is_in_queue_at(inspection, named->name))
        return true;
    return (named->family != AF_UNIX || g_path_is_absolute(named->name)) &&
           doctor_socket_is_same(named, inspection->milter);
}

static bool queue_has(const Inspection *inspection, const char *path)
{
    g_autofree char *joined = g_build_filename(inspection->queue, path, NULL);
    return g_file_test(joined, G_FILE_TEST_EXISTS);
}

static const char *lookup_fault(const Inspection *inspection, const char *address,
                                const Endpoint *named)
{
    if (!g_hostname_is_ip_address(named->name) && !queue_has(inspection, "etc/hosts"))
        return "its chroot has no etc/hosts in which to look up the host";
    if (!g_ascii_isdigit(strrchr(address, ':')[1]) && !queue_has(inspection, "etc/services"))
        return "its chroot has no etc/services in which to look up the port";
    return NULL;
}

/* Why the service cannot find the milter by that name, or NULL. */
static const char *naming_fault(const Inspection *inspection, const Service *service,
                                const char *address, const Endpoint *named)
{
    if (!g_regex_match_simple("^(unix:|local:|inet:[^@]*$)", address, G_REGEX_RAW, 0))
        return "that is not how Postfix spells an address";
    if (named->family != AF_UNIX)
        return service->is_chrooted ? lookup_fault(inspection, address, named) : NULL;
    if (!service->is_chrooted)
        return g_path_is_absolute(named->name) && !doctor_socket_is_same(named, inspection->milter)
                   ? "it is not chrooted, so that path does not start at the queue folder"
                   : NULL;
    g_autofree char *inside = path_in_queue(inspection);
    if (!inside)
        return "the socket lies outside its chroot";
    return is_in_queue_at(inspection, named->name) ? NULL : "its chroot has no such path";
}

static void check_access(const Inspection *inspection, const Service *service, const char *address,
                         const Endpoint *named)
{
    Findings *findings = inspection->findings;
    Visitor visitor = {postconf_get(inspection->postconf, service->name, "mail_owner"),
                       inspection->queue, service->is_chrooted};
    const char *fault = naming_fault(inspection, service, address, named);
    int cause =
        !fault && named->family == AF_UNIX ? doctor_socket_try_as(&visitor, named->name) : 0;
    if (cause == EACCES) {
        g_autofree char *fix = doctor_socket_permission_fix(visitor.login, inspection->milter);
        findings_add(findings, STATUS_PROBLEM, fix, "%s runs as %s, who may not use %s",
                     service->name, visitor.login, inspection->milter->name);
    } else if (fault || cause > 0) {
        g_autofree char *fix = naming_fix(inspection, service);
        findings_add(findings, STATUS_PROBLEM, fix, "%s cannot reach %s: %s", service->name,
                     address, fault ? fault : g_strerror(cause));
    } else if (cause < 0) {
        findings_add(findings, STATUS_WARNING, "run `hamsift doctor` as root",
                     "%s names the milter, but whether %s may use it was not checked",
                     service->name, visitor.login);
    } else {
        findings_add(findings, STATUS_OK, NULL, "%s passes mail to %s", service->name, address);
    }
}

/* `entry` is the milter's item of the list, which may have a default_action of its own. */
static void check_default_action(const Inspection *inspection, const Service *service,
                                 const char *entry)
{
    g_auto(GStrv) own =
        g_regex_split_simple("[\\s,{]default_action\\s*=\\s*(\\w+)", entry, G_REGEX_RAW, 0);
    const char *action =
        own[1] ? own[1]
               : postconf_get(inspection->postconf, service->name, "milter_default_action");
    if (g_ascii_strcasecmp(action, "accept") == 0)
        return;
    bool bounces = g_ascii_strcasecmp(action, "reject") == 0;
    findings_add(inspection->findings, bounces ? STATUS_PROBLEM : STATUS_WARNING,
                 own[1] ? "to deliver it untagged, give the milter default_action=accept"
                        : "to deliver it untagged, set milter_default_action = accept",
                 "while hamsiftd is down, %s will %s all mail (the default action is %s)",
                 service->name, bounces ? "bounce" : "hold up", action);
}

/* Returns whether the service lists the milter. */
static bool check_service(const Inspection *inspection, const Service *service)
{
    g_auto(GStrv) entries =
        postfix_list_split(postconf_get(inspection->postconf, service->name, service->parameter));
    bool is_listed = false;
    for (char **entry = entries; *entry && !is_listed; entry++) {
        g_auto(GStrv) words = postfix_list_split(*entry);
        Endpoint named = {0};
        is_listed = words[0] && parse_address(words[0], &named) && means_milter(inspection, &named);
        if (is_listed) {
            check_access(inspection, service, words[0], &named);
            check_default_action(inspection, service, *entry);
        }
        g_free(named.name);
    }
    return is_listed;
}

static Service service_of(const Inspection *inspection, const char *name, const char *parameter)
{
    return (Service){name, parameter, postconf_is_chrooted(inspection->postconf, name)};
}

/* Port 25, directly or behind postscreen. Other services often skip milters on purpose. */
static bool takes_outside_mail(const char *service)
{
    return g_regex_match_simple("(^|:)(smtp|25)/inet$|/pass$", service, G_REGEX_RAW, 0);
}

static bool has_milters_off(const Inspection *inspection, const char *service)
{
    g_autofree char *options = g_ascii_strdown(
        postconf_get(inspection->postconf, service, "receive_override_options"), -1);
    return strstr(options, "no_milters") != NULL;
}

static void report_unscored(const Inspection *inspection, const char *name, Status status)
{
    if (has_milters_off(inspection, name)) {
        findings_add(inspection->findings, status,
                     "take no_milters out of receive_override_options, then run: postfix reload",
                     "%s has all milters switched off", name);
        return;
    }
    Service service = service_of(inspection, name, "smtpd_milters");
    g_autofree char *fix = naming_fix(inspection, &service);
    findings_add(inspection->findings, status, fix,
                 "%s does not pass mail to hamsift: its smtpd_milters is \"%s\"", name,
                 postconf_get(inspection->postconf, name, service.parameter));
}

static void check_smtp_servers(const Inspection *inspection)
{
    g_auto(GStrv) names = postconf_services(inspection->postconf, "smtpd");
    g_autoptr(GPtrArray) unscored = g_ptr_array_new();
    bool has_port_25 = false;
    for (char **name = names; *name; name++) {
        Service service = service_of(inspection, *name, "smtpd_milters");
        has_port_25 |= takes_outside_mail(*name);
        if (has_milters_off(inspection, *name) || !check_service(inspection, &service))
            g_ptr_array_add(unscored, *name);
    }
    bool scores_none = unscored->len == g_strv_length(names);
    for (guint i = 0; i < unscored->len; i++)
        if (takes_outside_mail(unscored->pdata[i]) || (scores_none && !has_port_25))
            report_unscored(inspection, unscored->pdata[i],
                            scores_none ? STATUS_PROBLEM : STATUS_WARNING);
    if (!*names)
        findings_add(inspection->findings, STATUS_WARNING, "switch on smtpd in master.cf",
                     "Postfix takes no mail by SMTP");
}

/* Mail from the sendmail command need not be scored, but then a wrong name would stop it. */
static void check_local_mail(const Inspection *inspection)
{
    g_auto(GStrv) names = postconf_services(inspection->postconf, "cleanup");
    for (char **name = names; *name; name++) {
        Service service = service_of(inspection, *name, "non_smtpd_milters");
        check_service(inspection, &service);
    }
}

bool doctor_check_postfix(Findings *findings, const Endpoint *milter)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Postconf) postconf = postconf_load(&error);
    if (error)
        findings_add(findings, STATUS_PROBLEM, "mend what `postfix check` reports",
                     "cannot read Postfix's settings: %s", error->message);
    if (!postconf)
        return error != NULL;
    Inspection inspection = {findings, milter, postconf,
                             postconf_get(postconf, NULL, "queue_directory")};
    check_smtp_servers(&inspection);
    check_local_mail(&inspection);
    return true;
}
