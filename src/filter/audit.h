/* Checks that the file is whole and that every model's counts are the sum of its ledger. */
#pragma once

#include "filter/writer.h"

typedef struct Audit {
    GPtrArray *problems; /* lines */
    int64_t models;
    int64_t reports;
    int64_t repaired; /* models */
} Audit;

void audit_clear(Audit *audit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Audit, audit_clear)

/* With a `repairer`, a model whose counts are wrong gets new ones from its ledger, and is no longer
 * a problem. A damaged file is never written to. Fails only if the database is not open. */
bool audit_run(Store *store, Writer *repairer, Audit *audit, GError **error);
