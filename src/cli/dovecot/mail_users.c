#include "cli/dovecot/mail_users.h"

#include "base/gtube.h"
#include "cli/mailboxes/dovecot_tools.h"

#include <pwd.h>
#include <shadow.h>

enum { SAMPLE_SIZE = 40 };

#define MADE_UP_MAILBOX "someone@example.org"

static void user_clear(void *data)
{
    MailUser *user = data;
    g_free(user->name);
    g_free(user->mailbox);
}

/* `who` is a login or a uid. */
static void add_user(GArray *users, const char *who, const char *mailbox)
{
    guint64 number = 0;
    bool is_number = g_ascii_string_to_unsigned(who, 10, 1, G_MAXUINT32, &number, NULL);
    const struct passwd *entry = is_number ? getpwuid((uid_t)number) : getpwnam(who);
    /* Dovecot serves no mail as root. */
    if (entry ? entry->pw_uid == 0 : !is_number)
        return;
    MailUser user = {.uid = entry ? entry->pw_uid : (uid_t)number,
                     .gid = entry ? entry->pw_gid : (gid_t)number,
                     .is_virtual = !entry || g_ascii_strcasecmp(entry->pw_name, mailbox) != 0};
    for (guint i = 0; i < users->len; i++) {
        const MailUser *known = &g_array_index(users, MailUser, i);
        if (known->is_virtual == user.is_virtual && (!user.is_virtual || known->uid == user.uid))
            return;
    }
    user.name = g_strdup(entry ? entry->pw_name : who);
    user.mailbox = g_strdup(mailbox);
    g_array_append_val(users, user);
}

/* One source of users may be unable to list them, while another can. */
static void add_listed(GArray *users)
{
    g_autofree char *listing = tool_partial_output((const char *[]){"doveadm", "user", "*", NULL});
    g_auto(GStrv) mailboxes = g_strsplit(g_strchomp(listing), "\n", -1);
    guint count = g_strv_length(mailboxes);
    guint sampled = MIN(count, SAMPLE_SIZE);
    for (guint i = 0; i < sampled; i++) {
        const char *mailbox = mailboxes[(size_t)i * (count - 1) / MAX(sampled - 1, 1)];
        g_autofree char *uid = tool_partial_output(
            (const char *[]){"doveadm", "user", "-f", "uid", "--", mailbox, NULL});
        add_user(users, g_strstrip(uid), mailbox);
    }
}

static void add_configured(GArray *users, const Doveconf *doveconf)
{
    for (const char *const *path = doveconf_paths(doveconf); *path; path++) {
        const char *value = doveconf_get(doveconf, *path);
        if (g_regex_match_simple("^mail_uid$|^userdb.*\tuid(:default)?$", *path, G_REGEX_RAW, 0)) {
            add_user(users, value, MADE_UP_MAILBOX);
        } else if (g_str_has_prefix(*path, "userdb")) {
            g_auto(GStrv) parts =
                g_regex_split_simple("(?:^|\\s)uid=(\\S+)", value, G_REGEX_RAW, 0);
            if (parts[0] && parts[1])
                add_user(users, parts[1], MADE_UP_MAILBOX);
        }
    }
}

GArray *mail_users_find(const Doveconf *doveconf)
{
    GArray *users = g_array_new(FALSE, FALSE, sizeof(MailUser));
    g_array_set_clear_func(users, user_clear);
    add_listed(users);
    add_configured(users, doveconf);
    return users;
}

bool mail_user_is_service(const MailUser *user)
{
    if (!getpwuid(user->uid))
        return true;
    const struct spwd *shadow = getspnam(user->name);
    return shadow && (shadow->sp_pwdp[0] == '!' || shadow->sp_pwdp[0] == '*');
}

bool mail_user_try_report(const MailUser *user, const char *socket, GError **error)
{
    static const char script[] = "printf 'From: hamsift@localhost\\nSubject: Test\\n\\n%s\\n' "
                                 "'" GTUBE "' | setpriv \"$@\"";
    g_autofree char *uid = g_strdup_printf("--reuid=%u", user->uid);
    g_autofree char *gid = g_strdup_printf("--regid=%u", user->gid);
    const char *groups = getpwuid(user->uid) ? "--init-groups" : "--clear-groups";
    g_autofree char *hamsift = tool_hamsift_path();
    g_autofree char *mailbox = g_strconcat("\\", user->mailbox, NULL);
    g_autofree char *output =
        tool_output((const char *[]){"sh", "-c", script, "sh", uid, gid, groups, hamsift, "moved",
                                     "-s", socket, "-u", mailbox, "INBOX", "Junk", NULL},
                    error);
    return output != NULL;
}
