/* What one model knows about one message. Scoring and learning need nothing else. */
#pragma once

#include "base/counts.h"
#include "base/tokens.h"

/* The database keeps these numbers. */
typedef enum Method { METHOD_MARGIN, METHOD_MULTINOMIAL, METHOD_BOOLEAN } Method;

/* In the order of `Method`, then NULL. */
extern const char *const method_names[];

typedef struct Evidence {
    Totals totals;
    Tally tallies[]; /* one for each of the message's tokens */
} Evidence;

/* One message and what is known about it. `site` is the model that `own` builds on, or NULL. */
typedef struct Question {
    const Tokens *tokens;
    const Evidence *own;
    const Evidence *site;
} Question;

/* All zero: a model without reports. Free it with g_free. */
Evidence *evidence_new(const Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, g_free)

/* Those of a model without reports if `evidence` is NULL. */
const Totals *evidence_totals(const Evidence *evidence);

/* How many times `method` counts one of a message's tokens. */
static inline unsigned evidence_repeats(Method method, const Tokens *tokens, size_t token)
{
    return method == METHOD_MULTINOMIAL ? tokens->occurrences[token] : 1;
}

/* Counts a report into the tallies and totals. Removing it with the same arguments is exact. */
void evidence_add(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                  uint32_t weight);
void evidence_remove(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                     uint32_t weight);

/* Adds `change` to the weight of a report that is counted already. */
void evidence_reweigh(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                      int64_t change);
