/* One refit of one model: reads its ledger, finds the weights, and has the writer count anew. */
#pragma once

#include "model/writer.h"

#include <stdatomic.h>

typedef struct Fitter {
    Store *store;
    Cache *cache;
    Writer *writer;
    const atomic_bool *is_interrupted;
} Fitter;

/* Only one thread at a time may fit a given model. Reports may come and go meanwhile. */
bool fitting_run(const Fitter *fitter, const char *model, Method method, GError **error);
