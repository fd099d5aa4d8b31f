/* Reads and changes the facts of a model; see base/fact.h. */
#pragma once

#include "model/learning.h"

/* Fills in each Fact of `facts`, of which the caller has set only the keys. Those that the model
 * does not hold keep the kind FACT_NONE. It never waits for a write. */
bool facts_look_up(Models *models, const char *model, GArray *facts, GError **error);

/* Every Fact of the model, in the order in which they came; or NULL. */
GArray *facts_list(Models *models, const char *model, GError **error);

/* Carries out feedback that has facts. For learning.c. A new rule past the limit fails with
 * EX_DATAERR: a rule is a promise, so none is ever dropped to make room. */
void facts_learn(Batch *batch, Feedback *feedback);
