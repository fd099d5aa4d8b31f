/* One refit of one model: reads its ledger, has bayes/ledger_weights.c find new weights, and has
 * the writer put them in force. Private to model/. */
#pragma once

#include "model/models.h"

#include <stdatomic.h>

/* Only one thread at a time may refit a given model. Reports may come and go meanwhile. It fails
 * once `is_interrupted` is set. */
bool refit_model(Models *models, const char *model, Method method,
                 const atomic_bool *is_interrupted, GError **error);
