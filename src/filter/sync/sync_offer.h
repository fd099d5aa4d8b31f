/* Decides what to learn from a message that `hamsift sync` has opened. Any thread. */
#pragma once

#include "filter/report_reader.h"
#include "users/policy.h"

/* Ends the message in `reader`. `feedback` has the model, and a note with the message's situation.
 * This fills in the rest, with the outcome that submitting it would have. It writes nothing. */
bool sync_offer_decide(Models *models, const Policy *policy, ReportReader *reader,
                       Feedback *feedback, GError **error);
