/* Whether sendmail.cf passes mail to the milter, and whether that finds each user's model. */
#include "base/textfile.h"
#include "cli/doctor/check_addresses.h"
#include "cli/doctor/socket_access.h"
#include "config/mail_host.h"
#include "config/postfix_syntax.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

/* The first group of the first match, or NULL. */
static char *capture(const char *pattern, const char *text)
{
    g_auto(GStrv) pieces =
        g_regex_split_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
    return pieces[0] ? g_strdup(pieces[1]) : NULL;
}

/* The line that defines a filter at `milter`, such as "Xhamsift, S=unix:/a.sock, F=T"; or NULL. */
static const char *find_filter(char **lines, const Endpoint *milter)
{
    for (; *lines; lines++) {
        g_autofree char *address = **lines == 'X' ? capture(",\\s*S\\w*=([^,\\s]+)", *lines) : NULL;
        Endpoint named = {0};
        bool is_ours = address && endpoint_parse(address, &named, NULL) &&
                       doctor_socket_is_same(&named, milter);
        g_free(named.name);
        if (is_ours)
            return *lines;
    }
    return NULL;
}

/* Whether InputMailFilters lists the filter, for all mail or in one port's DaemonPortOptions. */
static bool is_in_use(const char *name, const char *text)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strdup_printf("^O.*InputMailFilters *=(?:.*[ ,;])?(%s)(?:[\\s,;]|$)", escaped);
    g_autofree char *found = capture(pattern, text);
    return found != NULL;
}

/* The nearest folder above `path` that others than its owner can write to, or NULL. */
static char *find_unsafe_folder(const char *path, bool trusts_sticky)
{
    char *folder = g_path_get_dirname(path);
    struct stat status;
    if (stat(folder, &status) == 0 && status.st_mode & (S_IWGRP | S_IWOTH) &&
        !(trusts_sticky && status.st_mode & S_ISVTX))
        return folder;
    char *unsafe = g_str_equal(folder, path) ? NULL : find_unsafe_folder(folder, trusts_sticky);
    g_free(folder);
    return unsafe;
}

/* Returns whether it found nothing wrong. */
static bool check_unix_socket(Findings *findings, const char *text, const Endpoint *milter)
{
    g_autofree char *sticky = capture("^O *DontBlameSendmail.*(TrustStickyBit)", text);
    g_autofree char *unsafe = find_unsafe_folder(milter->name, sticky != NULL);
    if (unsafe)
        findings_add(findings, STATUS_PROBLEM,
                     "take that right away with chmod go-w, or move milter.socket",
                     "Sendmail distrusts the socket, because others can write to %s", unsafe);
    g_autofree char *login = capture("^O *RunAsUser *= *([^:\\s]+)", text);
    bool is_refused =
        login && doctor_socket_try_as(&(Visitor){login, "/", false}, milter->name) > 0;
    if (is_refused) {
        g_autofree char *fix = doctor_socket_permission_fix(login, milter);
        findings_add(findings, STATUS_PROBLEM, fix, "Sendmail runs as %s, who may not use %s",
                     login, milter->name);
    }
    return !unsafe && !is_refused;
}

static void check_failure_flag(Findings *findings, const char *filter)
{
    g_autofree char *flag = capture(",\\s*F\\w*=\\s*([RT4])", filter);
    bool bounces = g_strcmp0(flag, "R") == 0;
    if (flag)
        findings_add(findings, bounces ? STATUS_PROBLEM : STATUS_WARNING,
                     "to deliver it untagged, take F= out of the INPUT_MAIL_FILTER line",
                     "while hamsiftd is down, Sendmail will %s all mail (the filter has F=%s)",
                     bounces ? "bounce" : "hold up", flag);
}

static void check_filter(Findings *findings, char **lines, const char *text, const Endpoint *milter)
{
    g_autofree char *address = endpoint_format(milter);
    const char *filter = find_filter(lines, milter);
    g_autofree char *name = filter ? capture("^X\\s*([^,\\s]+)", filter) : NULL;
    if (!name || !is_in_use(name, text)) {
        g_autofree char *fix = g_strdup_printf(
            "add INPUT_MAIL_FILTER(`hamsift', `S=%s') to sendmail.mc, then run: sendmailconfig",
            address);
        findings_add(findings, STATUS_PROBLEM, fix, SENDMAIL_CF " does not pass mail to hamsift");
        return;
    }
    if (milter->family != AF_UNIX || check_unix_socket(findings, text, milter))
        findings_add(findings, STATUS_OK, NULL, SENDMAIL_CF " passes mail to %s", address);
    check_failure_flag(findings, filter);
}

/* Class w has the local domains: "Cw" lines list them, and "Fw" lines name files of them. */
static void check_local_domains(Findings *findings, const Setup *setup, char **lines)
{
    g_autoptr(GString) list = g_string_new("");
    for (; *lines; lines++) {
        g_autofree char *items =
            capture("^(?-i:C(?:w|\\{w})|F(?:w|\\{w})(?:-o)?\\s*(?=/))(.*)", *lines);
        if (items)
            g_string_append_printf(list, " %.*s", (int)strcspn(items, "%"), items);
    }
    bool has_table = false;
    g_auto(GStrv) domains = postfix_list_domains(list->str, &has_table);
    doctor_check_local_domains(findings, setup, "Sendmail's class w (local-host-names)", domains);
}

static void check_aliases(Findings *findings, const Setup *setup, const char *text)
{
    g_autofree char *files = capture("^O *AliasFile *= *(\\S*)", text);
    g_auto(GStrv) tables = postfix_list_split(files ? files : "");
    doctor_check_alias_tables(findings, setup, "AliasFile", tables, "aliases");

    g_autofree char *type = capture("^K(?:virtuser|ldapmra)\\s+(\\w+)", text);
    g_autofree char *path = capture("^Kvirtuser\\s.*\\s(/\\S+?)(?:\\.db)?\\s*$", text);
    g_autofree char *table = type ? g_strconcat(type, ":", path, NULL) : NULL;
    doctor_check_alias_tables(findings, setup, "virtusertable or ldap_routing",
                              (char *[]){table, NULL}, "virtual");
}

bool doctor_check_sendmail(Findings *findings, const Setup *setup)
{
    if (!g_file_test(SENDMAIL_CF, G_FILE_TEST_EXISTS))
        return false;
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) lines = textfile_read_lines(SENDMAIL_CF, &error);
    if (!lines) {
        findings_add(findings, STATUS_WARNING, "run `hamsift doctor` as root", "%s",
                     error->message);
        return true;
    }
    g_autofree char *text = g_strjoinv("\n", lines);
    check_filter(findings, lines, text, setup->milter);
    findings->check = "addresses";
    check_local_domains(findings, setup, lines);
    check_aliases(findings, setup, text);
    return true;
}
