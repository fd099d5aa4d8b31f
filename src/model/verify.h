/* Checks that the file is whole and that every model's counts are the sum of its ledger. */
#pragma once

#include "model/models.h"

typedef struct Verification {
    GPtrArray *problems; /* lines */
    int64_t models;
    int64_t reports;
    int64_t repaired; /* models */
} Verification;

void verification_clear(Verification *verification);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verification, verification_clear)

/* With `repairs`, a model whose counts are wrong gets new ones from its ledger, and is no longer
 * a problem. A damaged file is never written to. Fails only if the database is not open. */
bool verify_models(Models *models, bool repairs, Verification *verification, GError **error);
