#include "eval/summary.h"

#include "bayes/score.h"

#include <math.h>

enum { FIRST_LENGTH_BIN_BYTES = 128, HAM_PER_FLAGGED = 1000 };

static const double thresholds[CUTOFFS] = {0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 0.9999};

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

size_t summary_length_of_bin(unsigned bin)
{
    return bin > 0 ? (size_t)FIRST_LENGTH_BIN_BYTES << (bin - 1) : 0;
}

bool summary_has_label(const Summary *summary, unsigned label)
{
    return summary->is_binary ||
           summary->labels[label].messages + summary->labels[label].chosen > 0;
}

static void count(Summary *summary, const Prediction *prediction)
{
    unsigned label = prediction->sample->label;
    LabelFigures *figures = &summary->labels[label];
    summary->messages++;
    summary->labels[prediction->choice].chosen++;
    figures->messages++;
    figures->choices[prediction->choice]++;
    figures->verdicts[prediction->verdict]++;
    unsigned bin = LENGTH_BINS - 1;
    while (prediction->sample->size < summary_length_of_bin(bin))
        bin--;
    figures->lengths[bin]++;
    double score = score_probability(prediction->log_odds);
    figures->scores[MIN((unsigned)(score * SCORE_BINS), SCORE_BINS - 1)]++;
    for (size_t i = 0; summary->is_binary && i < CUTOFFS; i++)
        summary->cutoffs[i].errors[label] += (score >= thresholds[i]) != (label == LABEL_SPAM);
}

/* As in scikit-learn, a label that was never chosen, or never occurred, gets 0. */
static void rate_labels(Summary *summary)
{
    unsigned averaged = 0;
    for (unsigned label = 0; label < summary->label_count; label++) {
        LabelFigures *figures = &summary->labels[label];
        double right = figures->choices[label];
        figures->precision = right / MAX(figures->chosen, 1);
        figures->recall = right / MAX(figures->messages, 1);
        figures->f1 = 2 * right / MAX(figures->chosen + figures->messages, 1);
        summary->accuracy += right;
        if (summary->is_binary ? label == LABEL_SPAM : summary_has_label(summary, label)) {
            summary->precision += figures->precision;
            summary->recall += figures->recall;
            summary->f1 += figures->f1;
            averaged++;
        }
    }
    summary->accuracy = share(summary->accuracy, summary->messages);
    summary->precision = share(summary->precision, averaged);
    summary->recall = share(summary->recall, averaged);
    summary->f1 = share(summary->f1, averaged);
}

static int by_log_odds(const void *left, const void *right)
{
    double a = ((const Prediction *)left)->log_odds;
    double b = ((const Prediction *)right)->log_odds;
    return (a > b) - (a < b);
}

/* The share of pairs in which the ham outranks the spam. A tie counts half. */
static double roc_area_above(GArray *predictions)
{
    g_array_sort(predictions, by_log_odds);
    const Prediction *sorted = (const void *)predictions->data;
    double below[LABEL_COUNT] = {0};
    double inversions = 0;
    for (guint start = 0, end = 0; start < predictions->len; start = end) {
        double tied[LABEL_COUNT] = {0};
        for (; end < predictions->len && by_log_odds(&sorted[start], &sorted[end]) == 0; end++)
            tied[sorted[end].sample->label]++;
        inversions += tied[LABEL_HAM] * (below[LABEL_SPAM] + tied[LABEL_SPAM] / 2);
        below[LABEL_HAM] += tied[LABEL_HAM];
        below[LABEL_SPAM] += tied[LABEL_SPAM];
    }
    return 100 * share(inversions, below[LABEL_HAM] * below[LABEL_SPAM]);
}

/* Advises the lowest threshold that flags little enough ham, or else the highest. It takes enough
 * ham to show that rate before the advice falls below the default. */
static void rate_cutoffs(Summary *summary)
{
    unsigned ham = summary->labels[LABEL_HAM].messages;
    summary->advice = THRESHOLDS_DEFAULT;
    double lowest = ham >= HAM_PER_FLAGGED ? 0 : summary->advice.spam;
    summary->advice.spam = thresholds[CUTOFFS - 1];
    for (size_t i = CUTOFFS; i-- > 0;) {
        Cutoff *cutoff = &summary->cutoffs[i];
        cutoff->threshold = thresholds[i];
        for (Label label = 0; label < LABEL_COUNT; label++)
            cutoff->percent[label] =
                100 * share(cutoff->errors[label], summary->labels[label].messages);
        if (cutoff->threshold >= lowest && cutoff->errors[LABEL_HAM] <= ham / HAM_PER_FLAGGED)
            summary->advice.spam = cutoff->threshold;
    }
}

Summary *summary_new(const GArray *predictions, const Labels *labels)
{
    Summary *summary = g_malloc0(sizeof(Summary) + labels->len * sizeof(LabelFigures));
    summary->label_count = labels->len;
    summary->is_binary = labels->len == LABEL_COUNT;
    for (guint label = 0; label < labels->len; label++)
        summary->labels[label].name = labels->pdata[label];
    for (guint i = 0; i < predictions->len; i++)
        summary->is_trained |=
            g_array_index(predictions, Prediction, i).verdict != VERDICT_UNTRAINED;

    g_autoptr(GArray) counted = g_array_new(false, false, sizeof(Prediction));
    for (guint i = 0; i < predictions->len; i++) {
        const Prediction *prediction = &g_array_index(predictions, Prediction, i);
        if (summary->is_trained && prediction->verdict == VERDICT_UNTRAINED)
            continue;
        count(summary, prediction);
        g_array_append_val(counted, *prediction);
    }
    summary->untrained = predictions->len - counted->len;
    rate_labels(summary);
    if (summary->is_binary) {
        summary->roc_area_above = roc_area_above(counted);
        rate_cutoffs(summary);
    }
    return summary;
}
