/* What this host and its mail server say about addresses. Both look-ups can take a moment. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define POSTCONF_PATH "/usr/sbin/postconf"
#define SENDMAIL_CF "/etc/mail/sendmail.cf"

/* The host's fully qualified and short names, its mail name, and "localhost". Free the list with
 * g_strfreev. */
char **mail_host_local_domains(void);

/* How the mail server reads the targets of aliases. */
typedef struct MailHost {
    char *origin;        /* Postfix's myorigin, which completes a bare name; NULL without Postfix */
    char **destinations; /* the domains that Postfix's mydestination lists; never NULL */
    bool runs_sendmail;
} MailHost;

/* Asks `postconf`, which follows MAIL_CONFIG. */
MailHost mail_host_read(void);
void mail_host_clear(MailHost *host);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MailHost, mail_host_clear)
