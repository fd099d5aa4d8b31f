#include "bayes/score.h"

#include "bayes/margin.h"
#include "bayes/report_weight.h"
#include "bayes/textbook.h"

#include <math.h>

bool score_is_trained(const Evidence *own, const Evidence *site)
{
    for (Label label = 0; label < LABEL_COUNT; label++)
        if (own->totals.messages[label] + evidence_totals(site)->messages[label] <
            SCORE_MIN_REPORTS)
            return false;
    return true;
}

double score_log_odds(Method method, const Tokens *tokens, const Evidence *own,
                      const Evidence *site)
{
    Question question = {tokens, own, site};
    if (method != METHOD_MARGIN)
        return textbook_log_odds(method, &question, NULL);
    MarginScore score = margin_score(&question, LABEL_HAM, 0);
    return score.tokens + score.offset;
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
static double own_share(const Question *question, double site_factor, const double *parts)
{
    double own = 0;
    double all = 0;
    for (size_t i = 0; i < question->tokens->count; i++) {
        double count = sum_of(question->own->tallies[i]);
        if (count > 0)
            own +=
                fabs(parts[i]) * count / (count + site_factor * sum_of(question->site->tallies[i]));
        all += fabs(parts[i]);
    }
    return all > 0 ? MIN(own / all, 1) : 0;
}

double score_explain(Method method, const Tokens *tokens, const Evidence *own, const Evidence *site,
                     double *parts)
{
    Question question = {tokens, own, site};
    double site_factor = 1;
    if (method == METHOD_MARGIN) {
        margin_explain(&question, parts);
        site_factor = margin_site_factor(&own->totals);
    } else {
        textbook_log_odds(method, &question, parts);
    }
    return site ? own_share(&question, site_factor, parts) : 1;
}

double score_count(Method method, uint32_t tally)
{
    return method == METHOD_MARGIN ? round(100.0 * tally / MARGIN_UNIT) / 100 : tally;
}

uint32_t score_weigh(Method method, const Tokens *tokens, Label label, const Evidence *own,
                     const Evidence *site)
{
    Question question = {tokens, own, site};
    return method == METHOD_MARGIN ? report_weight_find(&question, label, 0, true).weight : 1;
}
