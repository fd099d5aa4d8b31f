/* A message being received. It keeps only what the tokenizer will read, so its memory is bounded
 * whatever the size of the message. One thread at a time. */
#pragma once

#include <glib.h>

typedef struct Mail Mail;

Mail *mail_new(void);
void mail_free(Mail *mail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mail, mail_free)

/* Takes the next bytes of the message: header, blank line, body. How they are split, the line ends,
 * a byte order mark and an mbox "From " line make no difference. Never fails. */
void mail_feed(Mail *mail, const char *bytes, size_t size);
