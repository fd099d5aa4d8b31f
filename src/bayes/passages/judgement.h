/* A message's log-odds before holds: those of what it shows, unless a passage or its hidden text
 * is more like spam. */
#pragma once

#include "bayes/passages/passage.h"

typedef enum Basis { BASIS_SHOWN, BASIS_WITH_HIDDEN, BASIS_PASSAGE } Basis;

typedef struct Judgement {
    double log_odds;
    double shown_log_odds;
    Basis basis;     /* of `log_odds` */
    Passage passage; /* also if it did not decide */
} Judgement;

/* The counts of `evidence` add up. A textbook method goes by what is shown alone. */
Judgement judgement_of(const Evidence *evidence);
void judgement_clear(Judgement *judgement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judgement, judgement_clear)

/* Fills `parts` with what each token adds, which is 0 outside the judgement's basis. */
void judgement_explain(const Judgement *judgement, const Evidence *evidence, double *parts);
