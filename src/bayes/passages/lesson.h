/* What a model learns from a reported message. The ledger has no layout, so this is settled when
 * the report is made. The counts of `evidence` add up, and the caller frees the result. */
#pragma once

#include "bayes/evidence.h"

/* The tokens that the message shows. NULL if that is all of them. */
Tokens *lesson_unjudged(const Tokens *tokens);

/* For padded spam, its header and its pitch, with the notes for a hold on the whole message. For
 * other mail the tokens that it shows, with NEEDS_HOLD for good mail that a passage or hidden text
 * might get flagged. NULL if that is just the message's tokens. */
Tokens *lesson_of(const Evidence *evidence, Label label);
