/* Word counts, in the forms that the classifier and the store share. */
#pragma once

#include "base/report.h"

#include <stdbool.h>

/* How often one token was counted under each label. */
typedef struct Tally {
    uint32_t of[LABEL_COUNT];
} Tally;

static inline bool tally_is_zero(Tally tally)
{
    return tally.of[LABEL_HAM] == 0 && tally.of[LABEL_SPAM] == 0;
}

typedef struct Count {
    uint32_t hash;
    Tally tally;
} Count;

/* Sums over a model's ledger. Like the counts, they follow from its rows and their weights. */
typedef struct Totals {
    int64_t messages[LABEL_COUNT];
    int64_t weight[LABEL_COUNT]; /* the sum of the reports' weights */
    int64_t mass[LABEL_COUNT];   /* the sum of the tallies */
    int64_t vocabulary;          /* tokens whose tally is not zero */
    int64_t holds;               /* the sum of the reports' holds */
} Totals;

static inline int64_t totals_reports(const Totals *totals)
{
    return totals->messages[LABEL_HAM] + totals->messages[LABEL_SPAM];
}

/* How far a ledger has changed since its last refit. */
typedef struct Drift {
    int64_t reports; /* added or removed */
    int64_t weight;  /* the change in spam's total weight, minus the change in ham's */
} Drift;
