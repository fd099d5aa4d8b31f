/* Finds the messages in a file, an mbox, a Maildir or a folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What a walk for learning has passed over. */
typedef struct MailFileSkips {
    size_t deleted;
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
 * an mbox if it starts with a "From " line. A Maildir gives cur/ and new/ but not its other mail
 * folders. Returns false if the visitor ended the walk. */
bool mail_files_walk(const char *path, const MailFileVisitor *visitor);

/* Whether the file's name marks it as deleted: Maildir's flag T, or MH's ",12" and "#12". */
bool mail_files_name_is_deleted(const char *path);
