/* Finds the messages that are attached to another, as in a forwarded report. Bounded memory; one
 * thread at a time. */
#pragma once

#include <glib.h>

typedef struct Attached Attached;

typedef struct AttachedVisitor {
    void (*bytes)(void *context, const char *bytes, size_t size); /* decoded, piece by piece */
    void (*end)(void *context);                                   /* of one attached message */
    void *context;
} AttachedVisitor;

/* `visitor` must outlive the result. */
Attached *attached_new(const AttachedVisitor *visitor);
void attached_free(Attached *attached);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attached, attached_free)

/* Takes the wrapper's bytes, as mail_feed does. */
void attached_feed(Attached *attached, const char *bytes, size_t size);
void attached_finish(Attached *attached);
