#include "bayes/passages/lesson.h"

#include "bayes/passages/excerpt.h"
#include "bayes/passages/judgement.h"

/* In log-odds. */
#define DOUBTFUL (-2.2)  /* above this, mail is no longer ham by default */
#define GOOD_TEXT (-3.0) /* what filler adds up to */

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

/* Takes `tokens`. The result also has `notes`, unless that is NULL, and NEEDS_HOLD. */
static Tokens *with_hold(Tokens *tokens, const Tokens *notes)
{
    size_t noted = notes ? notes->count : 0;
    size_t kept = MIN(tokens->count, TOKENS_MAX - noted - 1);
    Tokens *lesson = tokens_new(kept + noted + 1);
    for (size_t token = 0, note = 0, at = 0; at < kept + noted; at++) {
        bool is_note =
            note < noted && (token == kept || notes->hashes[note] < tokens->hashes[token]);
        const Tokens *from = is_note ? notes : tokens;
        size_t next = is_note ? note++ : token++;
        lesson->hashes[at] = from->hashes[next];
        lesson->occurrences[at] = from->occurrences[next];
    }
    lesson->hashes[kept + noted] = NEEDS_HOLD;
    lesson->occurrences[kept + noted] = 1;
    g_free(tokens);
    return lesson;
}

/* NULL unless the message is a pitch among good text. */
static Tokens *lesson_of_padded_spam(const Evidence *evidence)
{
    if (evidence->tokens->layout.count < FILLER_STRETCHES_MIN)
        return NULL;
    g_auto(Judgement) judgement = judgement_of(evidence);
    const Passage *passage = &judgement.passage;
    if (passage->plain_log_odds <= DOUBTFUL ||
        count_left_out(passage, &evidence->tokens->layout) < FILLER_STRETCHES_MIN ||
        passage_weigh_rest(passage, evidence) > GOOD_TEXT)
        return NULL;
    g_autoptr(Tokens) notes = sketch_notes(evidence->tokens, passage->has_token);
    return with_hold(tokens_of(evidence, passage->has_token), notes);
}

static bool might_be_flagged(const Evidence *evidence)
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
    Tokens *lesson = NULL;
    if (label == LABEL_SPAM)
        lesson = lesson_of_padded_spam(evidence);
    else if (might_be_flagged(evidence))
        lesson = with_hold(tokens_of(evidence, NULL), NULL);
    return lesson ? lesson : lesson_unjudged(evidence->tokens);
}
