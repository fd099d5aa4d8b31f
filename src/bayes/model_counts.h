/* One model's counts for the tokens of one message. */
#pragma once

#include "base/counts.h"
#include "bayes/sketch.h"

/* The database keeps these numbers. */
typedef enum Method { METHOD_MARGIN, METHOD_MULTINOMIAL, METHOD_BOOLEAN } Method;

/* In the order of `Method`, then NULL. */
extern const char *const method_names[];

typedef struct ModelCounts {
    Method method;  /* that the model was counted with */
    bool has_facts; /* see base/fact.h; if not, a scan need not look for any */
    Totals totals;
    double shift;            /* see calibration.h; a user's comes on top of the site's */
    Tally held[SKETCH_SIZE]; /* for the message's sketch; see report_hold.h */
    Tally tallies[];         /* one for each of the message's tokens */
} ModelCounts;

/* The counts of a model without reports. Free them with g_free. */
ModelCounts *model_counts_new(Method method, const Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelCounts, g_free)

/* The totals of a model without reports if `counts` is NULL. */
const Totals *model_counts_totals(const ModelCounts *counts);

/* How many times `method` counts one of a message's tokens. To the margin method a note is of no
 * importance anyway. */
static inline unsigned model_counts_repeats(Method method, const Tokens *tokens, size_t token)
{
    if (method != METHOD_MARGIN && tokens_need_hold(tokens) &&
        token_kind(tokens->hashes[token]) == TOKEN_NOTE)
        return 0;
    return method == METHOD_MULTINOMIAL ? tokens->occurrences[token] : 1;
}

/* Whether a report with these tokens may be given a weight, and so be counted. This bounds a
 * model's vocabulary, and with it the memory and the writes that random words can cause. */
bool model_counts_have_room(const ModelCounts *counts, const Tokens *tokens);

/* Counts a report into the tallies and totals. Removing it with the same arguments is exact. */
void model_counts_add(ModelCounts *counts, const Tokens *tokens, const Report *report);
void model_counts_remove(ModelCounts *counts, const Tokens *tokens, const Report *report);

/* These add `change` to the weight, or to the hold, of a report that is counted already. */
void model_counts_reweigh(ModelCounts *counts, const Tokens *tokens, Label label, int64_t change);
void model_counts_rehold(ModelCounts *counts, const Tokens *tokens, Label label, int64_t change);
