/* The Unix users as which Dovecot serves its mailboxes, and so runs hamsift. */
#pragma once

#include "cli/mailboxes/doveconf.h"

#include <sys/types.h>

typedef struct MailUser {
    char *name; /* the login, or the uid in digits if it has none */
    uid_t uid;
    gid_t gid;
    char *mailbox;   /* one that it serves; made up if Dovecot cannot list them */
    bool is_virtual; /* that mailbox is not the login's own */
} MailUser;

/* Of MailUser: those of virtual mailboxes, and at most one other. It asks Dovecot about a sample of
 * the mailboxes, and reads the settings. Empty if neither tells. */
GArray *mail_users_find(const Doveconf *doveconf);

/* Whether nobody can log in as this user with a password. */
bool mail_user_is_service(const MailUser *user);

/* Runs the IMAP hook's command as that user, on the test string, which is never learned. `socket`
 * is the daemon's. After a failure the error's code is the command's exit status. */
bool mail_user_try_report(const MailUser *user, const char *socket, GError **error);
