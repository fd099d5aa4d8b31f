#include "bayes/score.h"

#include "bayes/margin.h"
#include "bayes/passages/judgement.h"
#include "bayes/passages/lesson.h"
#include "bayes/report_hold.h"
#include "bayes/report_weight.h"

#include <math.h>

/* What knowing the sender takes off the log-odds. */
static const double relief[] = {[ACQUAINTANCE_WRITTEN_TO] = 2, [ACQUAINTANCE_REPLY] = 3.3};

static bool is_trained(const Evidence *evidence)
{
    const Totals *site = model_counts_totals(evidence->site);
    for (Label label = 0; label < LABEL_COUNT; label++)
        if (evidence->own->totals.messages[label] + site->messages[label] < SCORE_MIN_REPORTS)
            return false;
    return true;
}

static int64_t scarcer_reports(const ModelCounts *counts)
{
    return MIN(counts->totals.messages[LABEL_HAM], counts->totals.messages[LABEL_SPAM]);
}

/* The counts to score with. During a change of method a user's and the site's do not add up, and
 * those that know more stand alone. */
static Evidence choose_counts(const Evidence *evidence)
{
    Evidence chosen = evidence_that_adds_up(evidence);
    if (!evidence->site)
        return chosen;
    bool is_personal =
        totals_reports(&chosen.own->totals) > 0 &&
        (chosen.site || scarcer_reports(chosen.own) >= scarcer_reports(evidence->site));
    return is_personal ? chosen : (Evidence){evidence->tokens, .own = evidence->site};
}

static bool is_personal(const Evidence *evidence, const Evidence *chosen)
{
    return evidence->site && chosen->own == evidence->own;
}

Score score_of(const Evidence *evidence)
{
    Evidence chosen = choose_counts(evidence);
    g_auto(Judgement) judgement = judgement_of(&chosen);
    double log_odds = judgement.log_odds - relief[evidence->acquaintance];
    return (Score){report_hold_apply(evidence->own, report_hold_apply(evidence->site, log_odds)),
                   is_trained(&chosen),
                   is_personal(evidence, &chosen) || evidence->acquaintance != ACQUAINTANCE_NONE};
}

double score_probability(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

static double sum_of(Tally tally)
{
    return (double)tally.of[LABEL_HAM] + tally.of[LABEL_SPAM];
}

/* Each token's part is shared out as its counts are. */
static double own_share(const Evidence *evidence, double site_factor, const double *parts)
{
    double own = 0;
    double all = 0;
    for (size_t i = 0; i < evidence->tokens->count; i++) {
        double count = sum_of(evidence->own->tallies[i]);
        if (count > 0)
            own +=
                fabs(parts[i]) * count / (count + site_factor * sum_of(evidence->site->tallies[i]));
        all += fabs(parts[i]);
    }
    return all > 0 ? MIN(own / all, 1) : 0;
}

double score_explain(const Evidence *evidence, double *parts)
{
    Evidence chosen = choose_counts(evidence);
    g_auto(Judgement) judgement = judgement_of(&chosen);
    judgement_explain(&judgement, &chosen, parts);
    double site_factor =
        chosen.own->method == METHOD_MARGIN ? margin_site_factor(&chosen.own->totals) : 1;
    return chosen.site ? own_share(&chosen, site_factor, parts) : is_personal(evidence, &chosen);
}

ScorePassage score_passage(const Evidence *evidence)
{
    Evidence chosen = choose_counts(evidence);
    g_auto(Judgement) judgement = judgement_of(&chosen);
    ScorePassage passage = {.whole_log_odds = judgement.shown_log_odds};
    if (judgement.basis == BASIS_PASSAGE)
        passage.text =
            passage_quote(&judgement.passage, &evidence->tokens->layout, &passage.is_hidden);
    return passage;
}

Tokens *score_lesson(const Evidence *evidence, Label label)
{
    Evidence chosen = choose_counts(evidence);
    if (label == LABEL_SPAM && !is_trained(&chosen)) /* it would take any spam for good text */
        return lesson_unjudged(chosen.tokens);
    return lesson_of(&chosen, label);
}

double score_count(Method method, uint32_t tally)
{
    return method == METHOD_MARGIN ? round(100.0 * tally / MARGIN_UNIT) / 100 : tally;
}

void score_weigh(const Evidence *evidence, Report *report)
{
    bool is_margin = evidence->own->method == METHOD_MARGIN;
    bool has_room = model_counts_have_room(evidence->own, evidence->tokens);
    report->weight = !is_margin && has_room;
    report->hold = 0;
    if (!is_margin)
        return;
    Evidence usable = evidence_that_adds_up(evidence);
    report->weight = has_room ? report_weight_find(&usable, report).weight : 0;
    report->hold = report_hold_find(evidence, report, report->weight);
}
