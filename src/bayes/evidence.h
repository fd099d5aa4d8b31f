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
    Calibration calibration;
    Tally tallies[]; /* one for each of the message's tokens */
} Evidence;

/* All zero: a model without reports. Free it with g_free. */
Evidence *evidence_new(const Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, g_free)

/* Counts a report into the tallies and totals. Removing it with the same arguments is exact. */
void evidence_add(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                  uint32_t weight);
void evidence_remove(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                     uint32_t weight);
