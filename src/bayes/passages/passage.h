/* Finds the part of a message that is most like spam, so that filler cannot outvote it. It is for
 * the margin method. docs/passages.md explains it. */
#pragma once

#include "bayes/evidence.h"

#include <math.h>

typedef struct Passage {
    double log_odds;       /* less what any passage is handicapped by */
    double plain_log_odds; /* of a message with only the header and the passage */
    bool *has_token;       /* for each of the message's tokens; the header's are among them */
    bool *has_stretch;     /* for each stretch of its layout; not for the header's */
} Passage;

#define NO_PASSAGE ((Passage){.log_odds = -INFINITY, .plain_log_odds = -INFINITY})

/* NO_PASSAGE if the message is short, or its header is that of good mail. */
Passage passage_find(const Evidence *evidence);
void passage_clear(Passage *passage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Passage, passage_clear)

/* What the tokens outside a passage that was found add up to, in log-odds. */
double passage_weigh_rest(const Passage *passage, const Evidence *evidence);

/* The words of a passage that was found, with "…" for each gap, if the tokens were spelled. Free it
 * with g_free. `is_hidden` says whether any of them are hidden. */
char *passage_quote(const Passage *passage, const Layout *layout, bool *is_hidden);
