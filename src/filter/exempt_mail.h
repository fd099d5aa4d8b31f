/* The keys of the messages that the milter lately let pass as exempt, so that scoring at
 * delivery lets them pass too. Nothing is added to a message, so there is nothing for a sender to
 * copy. They are kept in a file beside the database, because mail can wait in the queue through a
 * restart. Any thread; it never waits for the disk to sync. */
#pragma once

#include "base/report.h"

#include <stdbool.h>

/* A failure is logged. The message will then be scored at delivery. */
void exempt_mail_add(const char *database, Digest key);

bool exempt_mail_has(const char *database, Digest key);
