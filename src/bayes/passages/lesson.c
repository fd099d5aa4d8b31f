#include "bayes/passages/lesson.h"

#include "bayes/passages/excerpt.h"
#include "bayes/passages/judgement.h"

/* In log-odds. */
#define DOUBTFUL (-2.2)  /* above this, mail is no longer ham by default */
#define GOOD_TEXT (-3.0) /* what filler adds up to */

static Tokens *tokens_of(const Evidence *evidence, const bool *is_taken)
{
    g_auto(Excerpt) excerpt = excerpt_of(evidence, is_taken);
    return g_steal_pointer(&excerpt.tokens);
}

Tokens *lesson_of_padded_spam(const Evidence *evidence)
{
    if (evidence->tokens->layout.count == 0)
        return NULL;
    g_auto(Judgement) judgement = judgement_of(evidence);
    const Passage *passage = &judgement.passage;
    if (passage->plain_log_odds <= DOUBTFUL || passage_weigh_rest(passage, evidence) > GOOD_TEXT)
        return NULL;
    return tokens_of(evidence, passage->has_token);
}

static bool needs_hold(const Evidence *evidence)
{
    if (evidence->tokens->layout.count == 0)
        return false;
    g_auto(Judgement) judgement = judgement_of(evidence);
    return judgement.passage.log_odds > DOUBTFUL ||
           (judgement.basis == BASIS_WITH_HIDDEN && judgement.log_odds > DOUBTFUL);
}

Tokens *lesson_unjudged(const Tokens *tokens)
{
    return tokens->hidden > 0 ? tokens_of(&(Evidence){.tokens = tokens}, NULL) : NULL;
}

Tokens *lesson_of(const Evidence *evidence, Label label)
{
    if (label == LABEL_SPAM || !needs_hold(evidence))
        return lesson_unjudged(evidence->tokens);
    g_autoptr(Tokens) shown = tokens_of(evidence, NULL);
    size_t count = MIN(shown->count, TOKENS_MAX - 1);
    Tokens *lesson = tokens_new(count + 1);
    memcpy(lesson->hashes, shown->hashes, count * sizeof *shown->hashes);
    memcpy(lesson->occurrences, shown->occurrences, count);
    lesson->hashes[count] = NEEDS_HOLD;
    lesson->occurrences[count] = 1;
    return lesson;
}
