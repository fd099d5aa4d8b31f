/* A hold gives a reported message and its near-copies the verdict of their label, whatever the
 * counts of their tokens say, and moves no other mail. It is a count on the sketch. */
#pragma once

#include "bayes/evidence.h"

/* The hold that a report needs in `evidence->own`, once `extra` is added to its weight there. It
 * outvotes all earlier holds on the report's near-copies. A user's report always gets one, since
 * the site's model may turn against it later. An inferred report never does. */
uint32_t report_hold_find(const Evidence *evidence, const Report *report, int64_t extra);

/* The log-odds once the model's holds have had their say. `counts` may be NULL. */
double report_hold_apply(const ModelCounts *counts, double log_odds);
