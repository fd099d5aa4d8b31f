/* What a model learns from a reported message. The ledger has no layout, so this is settled when
 * the report is made. The counts of `evidence` add up, and the caller frees the result. */
#pragma once

#include "bayes/evidence.h"

/* If the message is a pitch among good text, the tokens of its header and the pitch. Otherwise
 * NULL. */
Tokens *lesson_of_padded_spam(const Evidence *evidence);

/* The tokens that the message shows. NULL if that is all of them. */
Tokens *lesson_unjudged(const Tokens *tokens);

/* The tokens that the message shows, with NEEDS_HOLD for padded spam, and for good mail that a
 * passage or hidden text might get flagged. NULL if that is just the message's tokens. */
Tokens *lesson_of(const Evidence *evidence, Label label);

/* Padded spam that is kept whole gets a hold and no weight, which would fall on its filler. */
static inline bool lesson_is_weightless(const Tokens *tokens, Label label)
{
    return label == LABEL_SPAM && tokens_need_hold(tokens);
}
