/* Some of a message's tokens with their counts, to be scored as if they were all. */
#pragma once

#include "bayes/evidence.h"

typedef struct Excerpt {
    Evidence evidence;
    Tokens *tokens;    /* those of `evidence`; none is hidden, and there is no layout */
    uint32_t *origins; /* where each of them stands among the message's tokens */
} Excerpt;

/* `is_taken` has a flag for each token of `whole`. NULL takes all that are not hidden. */
Excerpt excerpt_of(const Evidence *whole, const bool *is_taken);
void excerpt_clear(Excerpt *excerpt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)
