/* Finds the messages in a file, an mbox, a Maildir or a folder. */
#pragma once

#include "base/span.h"

#include <glib.h>
#include <stdbool.h>

/* What a walk for learning passes over. */
typedef struct MailFileSkips {
    size_t deleted; /* messages so far */
    /* If set, is asked about each name that is found in a folder. Each yes is a problem. */
    bool (*is_junk_or_trash)(const char *name);
} MailFileSkips;

typedef struct MailFileVisitor {
    /* `name` is the path, with ":N" added if the file holds several. The bytes last until
     * the call returns. Returning false ends the walk. */
    bool (*message)(void *context, const char *name, const char *bytes, size_t size);
    /* Something could not be read. The error names it, and the walk goes on. */
    void (*problem)(void *context, const GError *error);
    void *context;
    /* If set, the messages will be learned: what does not look like mail is a problem, and mail
     * that is marked as deleted is only counted here. If NULL, any text is visited. */
    MailFileSkips *learning;
} MailFileVisitor;

/* Visits what `path` holds, in order of file name; "-" is standard input. A file is one message, or
 * an mbox if it starts with a "From " line. A Maildir gives its inbox but not its other mail
 * folders. Returns false if the visitor ended the walk. */
bool mail_files_walk(const char *path, const MailFileVisitor *visitor);

/* Where ":2," starts in the name of a Maildir's file, or else the name's end. `flags` is set to the
 * letters that follow. */
const char *mail_files_find_flags(const char *name, Span *flags);

/* mbsync, and Dovecot 2.4 as Debian sets it up, keep the inbox in a folder beside the others. This
 * gives that folder's name if `path`, starting from the folder `fd`, has one. Otherwise NULL. */
const char *mail_files_find_inbox(int fd, const char *path);
