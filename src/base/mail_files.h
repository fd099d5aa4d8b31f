/* Finds the messages in a file, an mbox, a Maildir or a folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct MailFileVisitor {
    /* `name` is the path, with ":N" added if the file holds several. The bytes last until
     * the call returns. Returning false ends the walk. */
    bool (*message)(void *context, const char *name, const char *bytes, size_t size);
    /* Something could not be read. The error names it, and the walk goes on. */
    void (*problem)(void *context, const GError *error);
    void *context;
} MailFileVisitor;

/* Visits what `path` holds, in order of file name; "-" is standard input. A file is one message, or
 * an mbox if it starts with a "From " line. A Maildir gives cur/ and new/ but not its other mail
 * folders. Returns false if the visitor ended the walk. */
bool mail_files_walk(const char *path, const MailFileVisitor *visitor);
