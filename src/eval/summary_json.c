#include "eval/summary.h"

#include <jansson.h>
#include <math.h>

enum { DIGITS = 10 };

static json_t *rate(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

static json_t *describe_lengths(const LabelFigures *figures)
{
    json_t *bins = json_array();
    for (unsigned bin = 0; bin < LENGTH_BINS; bin++)
        json_array_append_new(bins,
                              json_pack("{sIsi}", "from", (json_int_t)summary_length_of_bin(bin),
                                        "messages", figures->lengths[bin]));
    return bins;
}

static json_t *describe_scores(const LabelFigures *figures)
{
    json_t *bins = json_array();
    for (unsigned bin = 0; bin < SCORE_BINS; bin++)
        json_array_append_new(bins, json_pack("{sfsi}", "from", (double)bin / SCORE_BINS,
                                              "messages", figures->scores[bin]));
    return bins;
}

static json_t *describe_verdicts(const LabelFigures *figures)
{
    json_t *verdicts = json_object();
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict != VERDICT_UNSCANNED)
            json_object_set_new(verdicts, verdict_names[verdict],
                                json_integer(figures->verdicts[verdict]));
    return verdicts;
}

static json_t *describe_label(const Summary *summary, const LabelFigures *figures)
{
    return json_pack("{sisfsfsfsoso*so*}", "messages", figures->messages, "precision",
                     figures->precision, "recall", figures->recall, "f1", figures->f1, "lengths",
                     describe_lengths(figures), "scores",
                     summary->is_binary ? describe_scores(figures) : NULL, "verdicts",
                     summary->is_binary ? describe_verdicts(figures) : NULL);
}

static json_t *describe_choices(const Summary *summary, const LabelFigures *figures)
{
    json_t *row = json_object();
    for (unsigned label = 0; label < summary->label_count; label++)
        if (summary_has_label(summary, label))
            json_object_set_new(row, summary->labels[label].name,
                                json_integer(figures->choices[label]));
    return row;
}

static void add_thresholds(json_t *object, const Summary *summary)
{
    json_t *table = json_array();
    for (const Cutoff *cutoff = summary->cutoffs; cutoff < summary->cutoffs + CUTOFFS; cutoff++)
        json_array_append_new(
            table, json_pack("{sfsisisoso}", "threshold", cutoff->threshold, "ham_flagged",
                             cutoff->errors[LABEL_HAM], "spam_missed", cutoff->errors[LABEL_SPAM],
                             "ham_flagged_percent", rate(cutoff->percent[LABEL_HAM]),
                             "spam_missed_percent", rate(cutoff->percent[LABEL_SPAM])));
    json_object_set_new(object, "1-roca", rate(summary->roc_area_above));
    json_object_set_new(object, "thresholds", table);
    json_object_set_new(
        object, "advice",
        json_pack("{sfsf}", "spam", summary->advice.spam, "ham", summary->advice.ham));
}

void summary_print_json(const Summary *summary, const char *method)
{
    json_t *confusion = json_object();
    json_t *labels = json_object();
    for (unsigned label = 0; label < summary->label_count; label++) {
        const LabelFigures *figures = &summary->labels[label];
        if (!summary_has_label(summary, label))
            continue;
        json_object_set_new(confusion, figures->name, describe_choices(summary, figures));
        json_object_set_new(labels, figures->name, describe_label(summary, figures));
    }
    json_t *object =
        json_pack("{sssisisbsfsfsfsfsoso}", "method", method, "messages", summary->messages,
                  "untrained", summary->untrained, "trained", summary->is_trained, "accuracy",
                  summary->accuracy, "precision", summary->precision, "recall", summary->recall,
                  "f1", summary->f1, "confusion", confusion, "labels", labels);
    if (summary->is_binary)
        add_thresholds(object, summary);
    json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
    putchar('\n');
    json_decref(object);
}
