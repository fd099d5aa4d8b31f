/* Reads and changes the facts of a model; see base/fact.h. */
#pragma once

#include "model/learning.h"

/* Fills in each Fact of `facts`, of which the caller has set only the keys. Those that the model
 * does not hold keep the kind FACT_NONE. It never waits for a write. */
bool facts_look_up(Models *models, const char *model, GArray *facts, GError **error);

/* Every Fact of the model, in the order in which they came; or NULL. */
GArray *facts_list(Models *models, const char *model, GError **error);

/* Whether `model` can take `rule` within its limit. Fails with EX_DATAERR if not. A rule is a
 * promise, so none is ever dropped to make room. */
bool facts_have_room(Models *models, const char *model, const Fact *rule, GError **error);

/* Carries out feedback that has facts. For learning.c. */
void facts_learn(Batch *batch, Feedback *feedback);
