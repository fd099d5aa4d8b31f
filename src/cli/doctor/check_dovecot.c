#include "base/error.h"
#include "cli/doctor/doctor.h"
#include "cli/doctor/postconf.h"
#include "cli/dovecot/mail_users.h"
#include "cli/dovecot/recipe.h"
#include "cli/mailboxes/dovecot_tools.h"

#include <unistd.h>

#define SETUP "hamsift setup dovecot"

static bool check_running(Findings *findings)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *output =
        tool_output((const char *[]){"doveadm", "service", "status", "config", NULL}, &cause);
    if (!output)
        findings_add(findings, STATUS_PROBLEM,
                     "systemctl start dovecot; if that fails, `journalctl -u dovecot` says why",
                     "Dovecot is not running (%s)", cause->message);
    return output != NULL;
}

/* Returns whether it is in place and current. */
static bool check_recipe(Findings *findings, const char *main_file, const char *socket)
{
    RecipeFound found = recipe_find(main_file);
    if (found != RECIPE_INCLUDED) {
        findings_add(findings, STATUS_WARNING, SETUP, "%s",
                     found == RECIPE_NONE
                         ? "Dovecot lacks hamsift's recipe, which files spam into Junk, gives each "
                           "recipient their own verdict and learns from moves"
                         : "Dovecot has the recipe of hamsift 1.0, which learns spam as good mail "
                           "when it is moved to a Trash folder of another name");
        return false;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(Recipe) recipe = recipe_make(main_file, socket, &cause);
    if (recipe && recipe_is_current(recipe)) {
        findings_add(findings, STATUS_OK, NULL, "the recipe is current, and files spam into %s",
                     recipe_junk(recipe));
        return true;
    }
    findings_add(findings, STATUS_PROBLEM, SETUP, "the recipe is out of date: %s",
                 cause ? cause->message
                       : "its files, Dovecot's settings or hamsift have changed since the set-up");
    return false;
}

/* Debian 13 has LMTP drop the domain, and IMAP keep it. */
static void check_names(Findings *findings, const char *main_file, const Doveconf *imap)
{
    g_autoptr(Doveconf) lmtp = doveconf_load(main_file, "lmtp", NULL);
    const char *at_login = doveconf_get(imap, "auth_username_format");
    const char *at_delivery = lmtp ? doveconf_get(lmtp, "auth_username_format") : at_login;
    static const char drops_domain[] = "%L?n|username";
    if (g_regex_match_simple(drops_domain, at_delivery, G_REGEX_RAW, 0) &&
        !g_regex_match_simple(drops_domain, at_login, G_REGEX_RAW, 0))
        findings_add(findings, STATUS_WARNING,
                     "give `protocol lmtp` and IMAP the same auth_username_format; Debian sets "
                     "LMTP's in conf.d/20-lmtp.conf",
                     "LMTP drops the domain from user names and IMAP keeps it, so the reports of "
                     "users who log in with their address do not reach the model that scores "
                     "their mail");
}

static void check_reports(Findings *findings, const char *main_file, const Doveconf *imap,
                          const GArray *users, const char *socket)
{
    bool has_virtual = false;
    for (guint i = 0; i < users->len; i++) {
        const MailUser *user = &g_array_index(users, MailUser, i);
        g_autoptr(GError) refusal = NULL;
        g_autofree char *fix = g_strdup_printf(
            "add \"%s\" to control.trusted_users in hamsift.conf, then run: hamsift reload",
            user->name);
        has_virtual |= user->is_virtual;
        if (mail_user_try_report(user, socket, &refusal))
            findings_add(findings, STATUS_OK, NULL, "the Unix user %s can report moves",
                         user->name);
        else
            findings_add(findings, STATUS_PROBLEM,
                         refusal->code == EX_NOPERM && user->is_virtual
                             ? fix
                             : "let that user run hamsift and use control.socket",
                         "reports from IMAP are refused, as is scoring at delivery: Dovecot serves "
                         "%s as the Unix user %s, who gets \"%s\"",
                         user->mailbox, user->name, refusal->message);
    }
    if (has_virtual)
        check_names(findings, main_file, imap);
    if (users->len == 0)
        findings_add(findings, STATUS_WARNING,
                     "let `doveadm user '*'` list them, as with an iterate_query for SQL",
                     "Dovecot lists no users, so their reports from IMAP could not be tried");
}

static bool names_dovecot(const char *route)
{
    return route && g_regex_match_simple("lmtp|dovecot|lda", route, G_REGEX_RAW, 0);
}

static bool tables_lead_to_dovecot(const Postconf *postconf, const char *tables,
                                   const GArray *users)
{
    for (guint i = 0; i < users->len; i++) {
        const char *mailbox = g_array_index(users, MailUser, i).mailbox;
        const char *at = strrchr(mailbox, '@');
        const char *keys[] = {mailbox, at ? at + 1 : postconf_get(postconf, NULL, "myorigin"), "*"};
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
            g_autofree char *route = postconf_look_up(postconf, tables, keys[k], NULL);
            if (names_dovecot(route))
                return true;
        }
    }
    return false;
}

/* Returns false if Postfix is seen to store mail itself. */
static bool check_delivery(Findings *findings, const GArray *users)
{
    static const char *const routes[] = {"virtual_transport", "local_transport",
                                         "mailbox_transport", "mailbox_command", "relay_transport"};
    static const char fix[] = "set virtual_transport or mailbox_transport to Dovecot's LMTP socket";
    g_autoptr(Postconf) postconf = postconf_load(NULL);
    if (!postconf)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (names_dovecot(postconf_get(postconf, NULL, routes[i])))
            return true;
    g_autofree char *tables =
        g_strjoin(" ", postconf_get(postconf, NULL, "transport_maps"),
                  postconf_get(postconf, NULL, "mailbox_transport_maps"), NULL);
    if (!*g_strstrip(tables))
        findings_add(findings, STATUS_PROBLEM, fix,
                     "Postfix does not deliver through Dovecot, so spam is not filed into Junk");
    else if (!tables_lead_to_dovecot(postconf, tables, users))
        findings_add(findings, STATUS_WARNING, fix,
                     "found no route to Dovecot in Postfix's settings or in %s; without one, spam "
                     "is not filed into Junk",
                     tables);
    return *tables;
}

bool doctor_check_dovecot(Findings *findings, const char *socket)
{
    const char *main_file = doveconf_main_file();
    if (!main_file)
        return false;
    if (geteuid() != 0) {
        findings_add(findings, STATUS_WARNING, "run `hamsift doctor` as root",
                     "Dovecot was not checked");
        return false;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(Doveconf) imap = doveconf_load(main_file, "imap", &cause);
    if (!imap) {
        findings_add(findings, STATUS_PROBLEM,
                     recipe_find(main_file) == RECIPE_NONE
                         ? "correct that setting"
                         : "correct that setting or, if it is hamsift's, run: " SETUP,
                     "Dovecot cannot start: %s", cause->message);
        return false;
    }
    bool is_running = check_running(findings);
    bool is_current = check_recipe(findings, main_file, socket);
    if (recipe_find(main_file) == RECIPE_NONE)
        return false;
    g_autoptr(GArray) users = mail_users_find(imap);
    if (is_running)
        check_reports(findings, main_file, imap, users, socket);
    return is_current && check_delivery(findings, users);
}
