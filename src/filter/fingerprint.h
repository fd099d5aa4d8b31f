/* Recognizes, at delivery, a message that the milter saw. Unlike a message's identity, the
 * fingerprint survives the wrapping of long lines by a mail server, and nobody can compute another
 * body that has the same one. Bounded memory; one thread at a time. */
#pragma once

#include "base/report.h"

#include <glib.h>
#include <stdbool.h>

typedef struct Fingerprint Fingerprint;

Fingerprint *fingerprint_new(void);
void fingerprint_free(Fingerprint *fingerprint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fingerprint, fingerprint_free)

/* Takes the same bytes as mail_feed. */
void fingerprint_feed(Fingerprint *fingerprint, const char *bytes, size_t size);

/* Whether the header so far holds X-Hamsift. */
bool fingerprint_saw_verdict(const Fingerprint *fingerprint);

Digest fingerprint_finish(Fingerprint *fingerprint);
