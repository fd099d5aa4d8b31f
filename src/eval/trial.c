#include "eval/trial.h"

#include "bayes/score.h"
#include "eval/model.h"

#include <math.h>

/* Stands in for infinite log-odds. */
#define CERTAIN 1e9

static Prediction prediction_of(const Sample *sample, double log_odds)
{
    return (Prediction){sample, log_odds > 0 ? LABEL_SPAM : LABEL_HAM, log_odds,
                        verdict_of(score_probability(log_odds), THRESHOLDS_DEFAULT)};
}

static Prediction judge(const Model *model, const Sample *sample)
{
    if (sample->is_gtube)
        return prediction_of(sample, CERTAIN);
    bool is_trained;
    Prediction prediction = prediction_of(sample, model_log_odds(model, sample, &is_trained));
    if (!is_trained)
        prediction.verdict = VERDICT_UNTRAINED;
    return prediction;
}

static bool is_reported(const Prediction *prediction, Reporting feedback)
{
    if (prediction->sample->label == LABEL_SPAM)
        return feedback == REPORTING_ALL || prediction->verdict != VERDICT_SPAM;
    return feedback == REPORTING_ALL ||
           (feedback == REPORTING_ERRORS && prediction->verdict != VERDICT_HAM);
}

static void train_in_bulk(Model *model, const Corpus *corpus)
{
    for (guint i = 0; i < corpus->len; i++)
        model_report(model, corpus->pdata[i]);
    model_refit_if_due(model);
}

static void train_in_turn(Model *model, const Trial *trial, GArray *predictions)
{
    for (guint i = 0; i < trial->training->len; i++) {
        Prediction prediction = judge(model, trial->training->pdata[i]);
        if (!trial->test)
            g_array_append_val(predictions, prediction);
        if (is_reported(&prediction, trial->feedback)) {
            model_report(model, prediction.sample);
            model_refit_if_due(model);
        }
    }
}

GArray *trial_run(const Trial *trial, Method method)
{
    g_autoptr(Model) site = trial->site ? model_new(method, NULL) : NULL;
    if (site)
        train_in_bulk(site, trial->site);
    g_autoptr(Model) model = model_new(method, site);
    GArray *predictions = g_array_new(false, false, sizeof(Prediction));
    if (trial->test && trial->feedback == REPORTING_ALL)
        train_in_bulk(model, trial->training);
    else
        train_in_turn(model, trial, predictions);
    for (guint i = 0; trial->test && i < trial->test->len; i++) {
        Prediction prediction = judge(model, trial->test->pdata[i]);
        g_array_append_val(predictions, prediction);
    }
    return predictions;
}

static Prediction choose(const Sample *sample, const double *logs, unsigned label_count)
{
    if (label_count == LABEL_COUNT)
        return prediction_of(sample, CLAMP(logs[LABEL_SPAM] - logs[LABEL_HAM], -CERTAIN, CERTAIN));
    unsigned best = 0;
    for (unsigned label = 1; label < label_count; label++)
        best = logs[label] > logs[best] ? label : best;
    double runner_up = -CERTAIN;
    for (unsigned label = 0; label < label_count; label++)
        runner_up = label == best ? runner_up : MAX(runner_up, logs[label]);
    double others = 0;
    for (unsigned label = 0; label < label_count; label++)
        others += label == best ? 0 : exp(logs[label] - runner_up);
    return (Prediction){sample, best, MIN(logs[best] - runner_up - log(others), CERTAIN),
                        VERDICT_UNSURE};
}

GArray *trial_run_baseline(const Trial *trial, Form form, const Labels *labels)
{
    g_autoptr(Baseline) baseline = baseline_train(form, trial->training, labels->len);
    g_autofree double *logs = g_new(double, labels->len);
    GArray *predictions = g_array_new(false, false, sizeof(Prediction));
    for (guint i = 0; i < trial->test->len; i++) {
        baseline_score(baseline, trial->test->pdata[i], logs);
        Prediction prediction = choose(trial->test->pdata[i], logs, labels->len);
        g_array_append_val(predictions, prediction);
    }
    return predictions;
}
