/* All that scoring and learning know about one message. */
#pragma once

#include "bayes/model_counts.h"

typedef struct Evidence {
    const Tokens *tokens;
    ModelCounts *own;  /* of the model in question, a user's or the site's */
    ModelCounts *site; /* NULL if `own` is the site's */
} Evidence;

/* Frees the counts. The tokens are only borrowed. */
void evidence_clear(Evidence *evidence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evidence, evidence_clear)

/* A borrowed copy that leaves out the site's counts if `own` cannot build on them: the site has no
 * reports, or a change of method has reached only one of the two models. */
Evidence evidence_that_adds_up(const Evidence *evidence);
