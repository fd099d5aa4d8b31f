/* A message's identity: a digest of From, To, Subject, Date, Message-ID and the body. Delivery does
 * not change it. Bounded memory; one thread at a time. */
#pragma once

#include "base/report.h"

#include <glib.h>

typedef struct Identity Identity;

Identity *identity_new(void);
void identity_free(Identity *identity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Identity, identity_free)

/* Takes the same bytes as mail_feed. */
void identity_feed(Identity *identity, const char *bytes, size_t size);
Digest identity_finish(Identity *identity);
