#include "bayes/passages/lesson.h"

#include "bayes/passages/excerpt.h"
#include "bayes/passages/judgement.h"

/* In log-odds. */
#define DOUBTFUL (-2.2)  /* above this, mail is no longer ham by default */
#define GOOD_TEXT (-6.0) /* what filler adds up to */

enum { FILLER_STRETCHES_MIN = 30 }; /* more than a signature or a mailing list's footer */

static Tokens *tokens_of(const Evidence *evidence, const bool *is_taken)
{
    g_auto(Excerpt) excerpt = excerpt_of(evidence, is_taken);
    return g_steal_pointer(&excerpt.tokens);
}

static size_t count_left_out(const Passage *passage, const Layout *layout)
{
    size_t count = 0;
    for (size_t i = 0; i < layout->count; i++)
        count += layout->stretches[i].role == ROLE_TEXT && !passage->has_stretch[i];
    return count;
}

Tokens *lesson_of_padded_spam(const Evidence *evidence)
{
    if (evidence->tokens->layout.count < FILLER_STRETCHES_MIN)
        return NULL;
    g_auto(Judgement) judgement = judgement_of(evidence);
    const Passage *passage = &judgement.passage;
    if (passage->plain_log_odds <= DOUBTFUL ||
        count_left_out(passage, &evidence->tokens->layout) < FILLER_STRETCHES_MIN ||
        passage_weigh_rest(passage, evidence) > GOOD_TEXT)
        return NULL;
    return tokens_of(evidence, passage->has_token);
}

static bool needs_hold(const Evidence *evidence, Label label)
{
    if (label == LABEL_SPAM) {
        g_autoptr(Tokens) pitch = lesson_of_padded_spam(evidence);
        return pitch != NULL;
    }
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
    if (!needs_hold(evidence, label))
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
