#include "bayes/report_hold.h"

#include "bayes/margin.h"

/* The log-odds of a held message, toward its label. The default thresholds are 2.2. */
#define FIRM 6.0

/* A report that the site's counts put this far on its side needs no hold. */
#define CLEAR 4.0

/* A hold has no effect on a message that shares this many bands, and its full effect at that many.
 * Texts with half their tokens in common share 2 on average, and with three quarters 10. */
#define BANDS_BY_CHANCE 2.0
#define BANDS_OF_A_COPY 6.0

/* 1 for spam, -1 for ham, or 0. */
static int vote_of(Tally tally)
{
    return (tally.of[LABEL_SPAM] > tally.of[LABEL_HAM]) -
           (tally.of[LABEL_SPAM] < tally.of[LABEL_HAM]);
}

/* A report on this very message counts before any on its near-copies. One hash is too short to
 * tell such a report by, so all the bands must be known too. */
static int count_votes(const Tally *held)
{
    int votes = 0;
    bool are_all_known = true;
    for (size_t i = 0; i < SKETCH_BANDS; i++) {
        votes += vote_of(held[i]);
        are_all_known &= !tally_is_zero(held[i]);
    }
    int whole = are_all_known ? vote_of(held[SKETCH_WHOLE]) : 0;
    return whole ? whole * SKETCH_BANDS : votes;
}

double report_hold_apply(const ModelCounts *counts, double log_odds)
{
    if (!counts || counts->totals.holds == 0)
        return log_odds;
    int votes = count_votes(counts->held);
    double pull = (ABS(votes) - BANDS_BY_CHANCE) / (BANDS_OF_A_COPY - BANDS_BY_CHANCE);
    double held = votes > 0 ? MAX(log_odds, FIRM) : MIN(log_odds, -FIRM);
    return log_odds + CLAMP(pull, 0, 1) * (held - log_odds);
}

static bool is_clear(const Evidence *evidence, Label label, int64_t extra)
{
    if (tokens_need_hold(evidence->tokens))
        return false;
    double log_odds = report_hold_apply(evidence->own, margin_log_odds(evidence, label, extra));
    return (label == LABEL_SPAM ? log_odds : -log_odds) >= CLEAR;
}

uint32_t report_hold_find(const Evidence *evidence, const Report *report, int64_t extra)
{
    Label label = report->label;
    if (report->source == SOURCE_INFERRED || (!evidence->site && is_clear(evidence, label, extra)))
        return 0;
    const ModelCounts *own = evidence->own;
    int64_t deficit = 0;
    for (size_t i = 0; i < SKETCH_SIZE; i++)
        deficit = MAX(deficit, (int64_t)own->held[i].of[!label] - own->held[i].of[label]);
    return (uint32_t)CLAMP((int64_t)UINT32_MAX - own->totals.holds, 0, deficit + 1);
}
