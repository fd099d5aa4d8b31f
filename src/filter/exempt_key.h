/* Recognizes, at delivery, a message that the milter found exempt. Unlike a message's identity, the
 * key survives the wrapping of long lines by a mail server, and nobody can compute another
 * body that has the same one. Bounded memory; one thread at a time. */
#pragma once

#include "base/report.h"

#include <glib.h>
#include <stdbool.h>

typedef struct ExemptKey ExemptKey;

ExemptKey *exempt_key_new(void);
void exempt_key_free(ExemptKey *key);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExemptKey, exempt_key_free)

/* Takes the same bytes as mail_feed. */
void exempt_key_feed(ExemptKey *key, const char *bytes, size_t size);

/* Whether the header so far holds X-Hamsift. */
bool exempt_key_saw_verdict(const ExemptKey *key);

Digest exempt_key_finish(ExemptKey *key);
