/* The Sieve scripts that Dovecot runs for hamsift, and the program that they call. Free each text
 * with g_free. */
#pragma once

#include "cli/mailboxes/doveconf.h"

#define HOOK_PROGRAM "hamsift-hook"

/* The Sieve extensions that only the site's scripts, these among them, may use. Ends with NULL. */
extern const char *const hook_extensions[];

/* `hamsift` is that program's path, and `socket` the daemon's. */
char *hook_program(const char *hamsift, const char *socket);

/* Runs at delivery, before any other script. */
char *hook_score_script(void);

/* Runs at delivery, after any other script. `junk` is the folder's name without the prefix. */
char *hook_file_script(const DoveconfNamespace *namespace, const char *junk);

/* Runs when an IMAP client moves, copies or uploads a message. */
char *hook_moved_script(const DoveconfNamespace *namespace, const char *junk);

/* `text` in double quotes, for Sieve or for Dovecot's settings. */
char *hook_quote(const char *text);
