#include "cli/doctor/postfix_milters.h"

#include "cli/doctor/socket_access.h"
#include "config/postfix_syntax.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_SOCKET "hamsift/milter.sock"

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

char *postfix_milters_naming_fix(const Inspection *inspection, const Service *service)
{
    g_autofree char *address = right_address(inspection, service);
    g_autofree char *move =
        address ? g_strdup("")
                : g_strdup_printf("set milter.socket in hamsift.conf to \"unix:%s/" USUAL_SOCKET
                                  "\", restart hamsift, ",
                                  inspection->queue);
    bool is_in_master = postconf_overrides(inspection->postconf, service->name, service->parameter);
    /* Without blanks, which master.cf would take for the end of the option. */
    return g_strdup_printf(
        "%slist {%s,default_action=accept} in %s in %s, then run: postfix reload", move,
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
                   ? "the service is not chrooted, so that path does not start at the queue folder"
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
        g_autofree char *fix = postfix_milters_naming_fix(inspection, service);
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

/* The default_action that an item of the list sets for its own milter, or NULL. */
static char *own_action(const char *entry)
{
    g_auto(GStrv) pieces =
        g_regex_split_simple("[\\s,{]default_action\\s*=\\s*(\\w+)", entry, G_REGEX_RAW, 0);
    return pieces[0] ? g_strdup(pieces[1]) : NULL;
}

/* `ours` is hamsift's item among the `entries`, and `address` is the first word of it. */
static void check_default_action(const Inspection *inspection, const Service *service,
                                 char **entries, const char *ours, const char *address)
{
    g_autofree char *own = own_action(ours);
    const char *action =
        own ? own : postconf_get(inspection->postconf, service->name, "milter_default_action");
    if (g_ascii_strcasecmp(action, "accept") != 0) {
        bool bounces = g_ascii_strcasecmp(action, "reject") == 0;
        g_autofree char *fix = g_strdup_printf(
            "to deliver it untagged, write the milter as {%s,default_action=accept}", address);
        findings_add(inspection->findings, bounces ? STATUS_PROBLEM : STATUS_WARNING, fix,
                     "while hamsiftd is down, %s will %s all mail (the default action is %s)",
                     service->name, bounces ? "bounce" : "hold up", action);
        return;
    }
    /* A bare address depends on milter_default_action, which holds for the other milters too. */
    for (char **entry = entries; *entry && g_str_equal(ours, address); entry++) {
        g_autofree char *its_own = own_action(*entry);
        if (*entry == ours || its_own)
            continue;
        g_autofree char *fix = g_strdup_printf(
            "write hamsift as {%s,default_action=accept}, and remove milter_default_action",
            address);
        findings_add(inspection->findings, STATUS_WARNING, fix,
                     "milter_default_action = accept also lets mail pass %s unchecked or unsigned "
                     "while %s is down",
                     service->name, *entry);
    }
}

bool postfix_milters_check(const Inspection *inspection, const Service *service, const char *list)
{
    g_auto(GStrv) entries = postfix_list_split(list);
    bool is_listed = false;
    for (char **entry = entries; *entry && !is_listed; entry++) {
        g_auto(GStrv) words = postfix_list_split(*entry);
        Endpoint named = {0};
        is_listed = words[0] && parse_address(words[0], &named) && means_milter(inspection, &named);
        if (is_listed) {
            check_access(inspection, service, words[0], &named);
            check_default_action(inspection, service, entries, *entry, words[0]);
        }
        g_free(named.name);
    }
    return is_listed;
}
