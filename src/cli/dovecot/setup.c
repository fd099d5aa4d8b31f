#include "base/error.h"
#include "cli/client.h"
#include "cli/dovecot/mail_users.h"
#include "cli/dovecot/recipe.h"
#include "cli/dovecot/replace_file.h"
#include "cli/mailboxes/dovecot_tools.h"
#include "cli/output.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* Keeps a pattern from matching inside a string or a comment of hamsift.conf. */
#define IN_CODE(pattern)                                                                           \
    "(?:\"(?:\\\\.|[^\"\\\\])*\"|#.*|//.*|/\\*[\\s\\S]*?\\*/)(*SKIP)(*FAIL)|" pattern

/* Where a name goes in the configuration, by how much of the setting is there already. */
static const struct {
    const char *pattern;
    const char *before;
    const char *after;
} places[] = {
    {IN_CODE("\\btrusted_users\\s*[=:]\\s*[[(](?=\\s*[])])"), "", ""},
    {IN_CODE("\\btrusted_users\\s*[=:]\\s*[[(]"), "", ", "},
    {IN_CODE("\\bcontrol\\s*[=:]\\s*{"), " trusted_users = [", "];"},
    {"\\z", "\ncontrol = { trusted_users = [", "]; };\n"},
};

static char *with_trusted_user(const char *config, const char *name)
{
    for (size_t i = 0;; i++) {
        g_autoptr(GRegex) regex = g_regex_new(places[i].pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        int end;
        if (g_regex_match(regex, config, 0, &match) && g_match_info_fetch_pos(match, 0, NULL, &end))
            return g_strdup_printf("%.*s%s\"%s\"%s%s", end, config, places[i].before, name,
                                   places[i].after, config + end);
    }
}

static bool trust(const Invocation *invocation, const char *path, const char *name, GError **error)
{
    g_autofree char *config = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &config, NULL, &cause))
        return fail(error, EX_CONFIG, "%s", cause->message);
    g_autofree char *changed = with_trusted_user(config, name);
    if (!replace_file(path, changed, KEEP_MODE, error))
        return false;
    Call call = {.request = client_request(invocation, "reload")};
    g_autoptr(json_t) reply = client_call(invocation, call, error);
    if (!reply) {
        replace_file(path, config, KEEP_MODE, NULL);
        return false;
    }
    say("Dovecot serves the mailboxes as %s, who is now in control.trusted_users in %s.", name,
        path);
    return true;
}

static guint count_virtual(const GArray *users)
{
    guint count = 0;
    for (guint i = 0; i < users->len; i++)
        count += g_array_index(users, MailUser, i).is_virtual;
    return count;
}

/* A trusted user may report for anyone. That is safe only for the one that has all the mail anyway.
 */
static bool admit_mail_users(const Invocation *invocation, const char *main_file,
                             const char *config, GError **error)
{
    g_autoptr(Doveconf) doveconf = doveconf_load(main_file, "imap", error);
    if (!doveconf)
        return false;
    g_autoptr(GArray) users = mail_users_find(doveconf);
    if (users->len == 0)
        complain("Dovecot lists no users. If it serves all mailboxes as one Unix user, add that "
                 "user to control.trusted_users in %s",
                 config);
    for (guint i = 0; i < users->len; i++) {
        const MailUser *user = &g_array_index(users, MailUser, i);
        g_autoptr(GError) refusal = NULL;
        if (mail_user_try_report(user, invocation->socket, &refusal))
            continue;
        bool can_trust = refusal->code == EX_NOPERM && user->is_virtual &&
                         count_virtual(users) == 1 && mail_user_is_service(user);
        if (can_trust && !trust(invocation, config, user->name, error))
            return false;
        if (!can_trust || !mail_user_try_report(user, invocation->socket, NULL))
            return fail(error, EX_CONFIG,
                        "the recipe is in place, but Dovecot serves %s as the Unix user %s, whose "
                        "reports fail (%s). If %s may report for every mailbox, add it to "
                        "control.trusted_users in %s",
                        user->mailbox, user->name, refusal->message, user->name, config);
    }
    return true;
}

static bool set_up(const Invocation *invocation, GError **error)
{
    if (!g_str_equal(invocation->arguments[0], "dovecot"))
        return fail(error, EX_USAGE, "usage: hamsift setup dovecot");
    if (geteuid() != 0)
        return fail(error, EX_NOPERM, "not permitted: run `hamsift setup dovecot` as root");
    const char *main_file = doveconf_main_file();
    if (!main_file)
        return fail(error, EX_UNAVAILABLE, "found no Dovecot: it needs doveconf and dovecot.conf");
    Call call = {.request = client_request(invocation, "health")};
    g_autoptr(json_t) health = client_call(invocation, call, error);
    g_autoptr(Recipe) recipe = health ? recipe_make(main_file, invocation->socket, error) : NULL;
    /* The mail users must be able to read the folders and the compiled scripts. */
    umask(022);
    if (!recipe || !recipe_install(recipe, error))
        return false;
    say("%s now includes hamsift's recipe. Spam goes to the folder %s.", main_file,
        recipe_junk(recipe));
    g_autoptr(GError) cause = NULL;
    g_autofree char *reloaded = tool_output((const char *[]){"doveadm", "reload", NULL}, &cause);
    if (!reloaded)
        return fail(error, EX_UNAVAILABLE,
                    "cannot reload Dovecot (%s). Start it, and run this command again",
                    cause->message);
    say("Reloaded Dovecot.");
    return admit_mail_users(invocation, main_file, text_of(health, "config"), error);
}

int run_setup(const Invocation *invocation, GError **error)
{
    return set_up(invocation, error) ? EX_OK : EX_CONFIG;
}
