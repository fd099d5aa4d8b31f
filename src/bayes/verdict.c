#include "bayes/verdict.h"

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_HAM] = "ham",
    [VERDICT_UNTRAINED] = "untrained",
    [VERDICT_UNSCANNED] = "unscanned",
    [VERDICT_UNSURE] = "unsure",
    [VERDICT_SPAM] = "spam",
};

Verdict verdict_of(double score, Thresholds thresholds)
{
    if (score >= thresholds.spam)
        return VERDICT_SPAM;
    return score <= thresholds.ham ? VERDICT_HAM : VERDICT_UNSURE;
}
