/* The people whom a user writes to, and the messages that the user has sent. Both are kept as
 * digests among the facts of the user's model. Any thread. */
#pragma once

#include "model/learning.h"
#include "senders/sender.h"

/* Ends `mail`, which the user of `model` has sent, and returns the feedback that teaches it to that
 * model. `recipients` are those of the envelope, or NULL to take those of the header. */
Feedback correspondents_of_sent(Mail *mail, const GPtrArray *recipients, const char *model);

/* Sets `acquaintance` to how well the user of `model` knows `sender`. */
bool correspondents_look_up(Models *models, const char *model, const Sender *sender,
                            const Policy *policy, Acquaintance *acquaintance, GError **error);
