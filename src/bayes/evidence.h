/* All that scoring and learning know about one message. */
#pragma once

#include "bayes/model_counts.h"

/* How well a user knows the sender of a message. */
typedef enum Acquaintance {
    ACQUAINTANCE_NONE,
    ACQUAINTANCE_WRITTEN_TO, /* the user has written to its From address */
    ACQUAINTANCE_REPLY,      /* it answers a message that the user sent */
} Acquaintance;

typedef struct Evidence {
    const Tokens *tokens;
    ModelCounts *own;          /* of the model in question, a user's or the site's */
    ModelCounts *site;         /* NULL if `own` is the site's */
    Acquaintance acquaintance; /* set by a scan only; a report is weighed without it */
} Evidence;

/* Frees the counts. The tokens are only borrowed. */
void evidence_clear(Evidence *evidence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evidence, evidence_clear)

/* A borrowed copy that leaves out the site's counts if `own` cannot build on them: the site has no
 * reports, or a change of method has reached only one of the two models. */
Evidence evidence_that_adds_up(const Evidence *evidence);
