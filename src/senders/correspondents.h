/* The people whom a user writes to, and the messages that the user has sent. Both are kept as
 * digests among the facts of the user's model. Any thread. */
#pragma once

#include "model/learning.h"
#include "senders/sender.h"

/* Ends `mail`, which the user of `model` has sent, and returns the feedback that teaches it to that
 * model. `recipients` are those of the envelope, or NULL to take those of the header. */
Feedback correspondents_of_sent(Mail *mail, const GPtrArray *recipients, const char *model);

/* Adds to `facts` the keys that bear on `sender`, for facts_look_up. */
void correspondents_add_keys(GArray *facts, const Sender *sender);

/* How well the user of `model` knows `sender`, by what facts_look_up has found. */
Acquaintance correspondents_acquaintance(const GArray *facts, const Sender *sender,
                                         const Policy *policy, const char *model);

/* Both steps, and the look-up between them. */
bool correspondents_look_up(Models *models, const char *model, const Sender *sender,
                            const Policy *policy, Acquaintance *acquaintance, GError **error);
