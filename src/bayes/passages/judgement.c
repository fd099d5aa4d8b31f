#include "bayes/passages/judgement.h"

#include "bayes/margin.h"
#include "bayes/passages/excerpt.h"
#include "bayes/textbook.h"

/* In log-odds. The worst passage of good mail says little about it, so a passage counts only past
 * the default threshold for spam, and there by a share: it is less sure than a whole message. */
#define FLAGGED 2.2
#define PASSAGE_SHARE (1 / 3.0)
#define BEYOND_DOUBT 7.0 /* such spam needs no closer look */

static double log_odds_of(const Evidence *evidence)
{
    return evidence->own->method == METHOD_MARGIN ? margin_log_odds(evidence, LABEL_HAM, 0)
                                                  : textbook_log_odds(evidence, NULL);
}

static double log_odds_of_shown(const Evidence *evidence)
{
    if (evidence->tokens->hidden == 0)
        return log_odds_of(evidence);
    g_auto(Excerpt) shown = excerpt_of(evidence, NULL);
    return log_odds_of(&shown.evidence);
}

static void consider(Judgement *judgement, Basis basis, double log_odds)
{
    if (log_odds > judgement->log_odds) {
        judgement->log_odds = log_odds;
        judgement->basis = basis;
    }
}

Judgement judgement_of(const Evidence *evidence)
{
    double shown = log_odds_of_shown(evidence);
    Judgement judgement = {shown, shown, BASIS_SHOWN, NO_PASSAGE};
    if (evidence->own->method != METHOD_MARGIN || shown >= BEYOND_DOUBT)
        return judgement;
    if (evidence->tokens->hidden > 0)
        consider(&judgement, BASIS_WITH_HIDDEN, log_odds_of(evidence));
    judgement.passage = passage_find(evidence);
    double excess = judgement.passage.log_odds - FLAGGED;
    if (excess > 0)
        consider(&judgement, BASIS_PASSAGE, FLAGGED + PASSAGE_SHARE * excess);
    return judgement;
}

void judgement_clear(Judgement *judgement)
{
    passage_clear(&judgement->passage);
}

static void explain(const Evidence *evidence, double *parts)
{
    if (evidence->own->method == METHOD_MARGIN)
        margin_explain(evidence, parts);
    else
        textbook_log_odds(evidence, parts);
}

void judgement_explain(const Judgement *judgement, const Evidence *evidence, double *parts)
{
    if (judgement->basis == BASIS_WITH_HIDDEN) {
        explain(evidence, parts);
        return;
    }
    g_auto(Excerpt) basis = excerpt_of(
        evidence, judgement->basis == BASIS_PASSAGE ? judgement->passage.has_token : NULL);
    g_autofree double *taken = g_new(double, basis.tokens->count);
    explain(&basis.evidence, taken);
    for (size_t i = 0; i < evidence->tokens->count; i++)
        parts[i] = 0;
    for (size_t i = 0; i < basis.tokens->count; i++)
        parts[basis.origins[i]] = taken[i];
}
