/* `hamsift sync`: goes through one mailbox or all, and carries on past those that fail. */
#include "base/error.h"
#include "cli/client.h"
#include "cli/output.h"
#include "cli/sync/doveadm.h"
#include "cli/sync/maildir.h"
#include "cli/sync/rounds.h"
#include "cli/sync/sync_summary.h"

#include <stdio.h>
#include <unistd.h>

enum { COMPLAINTS_MAX = 10 }; /* for one mailbox */

typedef struct MailboxSync {
    const char *title;        /* the Maildir's path, or Dovecot's name for the user */
    const FolderRoles *roles; /* NULL for a Maildir */
    DoveadmUser dovecot;
    int maildir;
    size_t problems;
    int exit_code;
} MailboxSync;

/* Of a whole run. */
typedef struct Failures {
    json_int_t mailboxes;
    int exit_code;
} Failures;

static void note_problem(void *context, const GError *error)
{
    MailboxSync *mailbox = context;
    if (mailbox->problems++ < COMPLAINTS_MAX)
        complain("%s: %s", mailbox->title, error->message);
    mailbox->exit_code = error->code;
}

static void read_letters(void *context, const GPtrArray *letters, const LetterVisitor *visitor)
{
    MailboxSync *mailbox = context;
    if (mailbox->roles)
        doveadm_read(&mailbox->dovecot, letters, visitor);
    else
        maildir_read(mailbox->maildir, letters, visitor);
}

/* Fails only if the daemon is gone, as there is then no use in trying another mailbox. */
static bool sync_mailbox(const Invocation *invocation, MailboxSync mailbox, Failures *failures,
                         GError **error)
{
    g_autoptr(Listing) listing = listing_new();
    LetterVisitor visitor = {NULL, note_problem, &mailbox};
    if (mailbox.roles)
        doveadm_list(&mailbox.dovecot, mailbox.roles, listing, &visitor);
    else
        maildir_list(mailbox.maildir, listing, &visitor);
    Rounds rounds = {invocation,   listing,      mailbox.problems > 0,
                     read_letters, note_problem, &mailbox};
    bool is_unreadable = rounds.is_partial && listing_folders(listing)->len == 0;
    g_autoptr(GError) cause = NULL;
    g_autofree char *model = is_unreadable ? NULL : rounds_run(&rounds, &cause);
    if (mailbox.problems > COMPLAINTS_MAX)
        complain("%s: and %zu more problems", mailbox.title, mailbox.problems - COMPLAINTS_MAX);
    if (cause && cause->code == EX_UNAVAILABLE) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (cause)
        complain("%s: %s", mailbox.title, cause->message);
    if (model)
        sync_summary_say(invocation, model, listing, mailbox.problems > 0);
    (void)fflush(stdout); /* a log shows how far a long run has come */
    if (cause || mailbox.problems > 0)
        *failures = (Failures){failures->mailboxes + 1, cause ? cause->code : mailbox.exit_code};
    return true;
}

static bool sync_maildir(const Invocation *invocation, Failures *failures, GError **error)
{
    const char *path = invocation->arguments[0];
    int maildir = maildir_open(path, error);
    if (maildir < 0)
        return false;
    bool is_done =
        sync_mailbox(invocation, (MailboxSync){path, .maildir = maildir}, failures, error);
    close(maildir);
    return is_done;
}

/* A name from Dovecot is a mailbox's own, and the backslash keeps aliases from applying to it. */
static char *final_name(const char *user)
{
    g_autofree char *valid = g_utf8_make_valid(user, -1);
    return g_strconcat("\\", valid, NULL);
}

static bool sync_dovecot_user(const Invocation *invocation, const char *user,
                              const FolderRoles *roles, Failures *failures, GError **error)
{
    g_autofree char *name = final_name(user);
    Invocation for_user = *invocation;
    for_user.user = name;
    return sync_mailbox(&for_user, (MailboxSync){user, roles, .dovecot.name = user}, failures,
                        error);
}

static bool sync_dovecot(const Invocation *invocation, Failures *failures, GError **error)
{
    g_autoptr(FolderRoles) roles = doveadm_folder_roles(error);
    if (!roles)
        return false;
    if (invocation->user)
        return sync_dovecot_user(invocation, invocation->user, roles, failures, error);
    g_autoptr(GPtrArray) users = doveadm_users(error);
    if (users && users->len == 0)
        return fail(error, EX_NOUSER,
                    "`doveadm user '*'` lists nobody; let Dovecot's userdb list its users, or name "
                    "one with -u");
    bool goes_on = users != NULL;
    for (guint i = 0; goes_on && i < users->len; i++)
        goes_on = sync_dovecot_user(invocation, users->pdata[i], roles, failures, error);
    return goes_on;
}

/* Tells the daemon, for `hamsift doctor`. If that fails, the run has failed and said why. */
static void record_run(const Invocation *invocation, json_int_t failures)
{
    json_t *request = client_request(invocation, "sync-done");
    json_object_set_new(request, "failures", json_integer(failures));
    if (invocation->dovecot && invocation->user) {
        g_autofree char *name = final_name(invocation->user);
        json_object_set_new(request, "user", json_string(name));
    }
    json_decref(client_call(invocation, (Call){.request = request}, NULL));
}

static int sync_and_record(const Invocation *invocation, GError **error)
{
    Failures failures = {0};
    bool is_done = invocation->dovecot ? sync_dovecot(invocation, &failures, error)
                                       : sync_maildir(invocation, &failures, error);
    if (!invocation->dry_run)
        record_run(invocation, failures.mailboxes + !is_done);
    return failures.exit_code;
}

int run_sync(const Invocation *invocation, GError **error)
{
    if (!invocation->dovecot == !invocation->arguments[0])
        return fail(error, EX_USAGE, "give either a MAILDIR or --dovecot; see hamsift sync --help");
    if (!invocation->dovecot || !invocation->user)
        return sync_and_record(invocation, error);
    g_autofree char *name = doveadm_own_name(invocation->user);
    Invocation for_user = *invocation;
    for_user.user = name;
    return sync_and_record(&for_user, error);
}
