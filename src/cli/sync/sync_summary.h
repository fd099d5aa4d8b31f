/* Prints what a sync has learned from each folder of one mailbox, or would learn. */
#pragma once

#include "cli/commands.h"
#include "cli/sync/listing.h"

void sync_summary_say(const Invocation *invocation, const char *model, Listing *listing,
                      bool had_problems);
