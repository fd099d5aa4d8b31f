/* New weights as a pure function of a ledger, so that the order of training does not matter. */
#pragma once

#include "bayes/count_table.h"
#include "bayes/evidence.h"

#include <stdbool.h>

/* Notes that a report was added, or with a negative `weight` that it was removed. */
void drift_note(Drift *drift, Label label, int64_t weight);

/* Whether enough has changed. Refitting only then keeps the mean cost of a report constant. */
bool drift_calls_for_refit(Method method, const Totals *totals, const Drift *drift);

/* Lends the tokens of `report` and the site's counts for them (NULL for the site's own ledger)
 * until the next call. Returning false leaves the report out of this pass. */
typedef bool (*ReportLoader)(void *context, const Report *report, const Tokens **tokens,
                             ModelCounts **site);

/* The sum of a ledger with its new weights. The caller frees `counts`. */
typedef struct Fitted {
    CountTable *counts;
    Totals totals;
    double shift; /* see calibration.h */
} Fitted;

/* Sets the weight and the hold of each of `reports`, which are in order of digest. Holds the
 * model's counts in memory, but the tokens of only one report at a time. */
Fitted ledger_weights_find(Method method, Report *reports, size_t count, ReportLoader load,
                           void *context);
