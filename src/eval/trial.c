#include "eval/trial.h"

#include "filter/filter.h"
#include "model/refits/refit_scheduler.h"

#include <math.h>

/* Stands in for infinite log-odds. */
#define CERTAIN 1e9

static Prediction prediction_of(const Sample *sample, double log_odds)
{
    return (Prediction){sample, log_odds > 0 ? LABEL_SPAM : LABEL_HAM, log_odds,
                        verdict_of(score_probability(log_odds), THRESHOLDS_DEFAULT)};
}

/* A model in memory, which the daemon's own code trains and scores. */
typedef struct Subject {
    Models *models;
    const char *model;
    int64_t clock;
    GError *error; /* the first; after it nothing more is learned */
} Subject;

static Prediction judge(Subject *subject, const Sample *sample)
{
    if (sample->feedback.outcome == OUTCOME_IGNORED)
        return prediction_of(sample, CERTAIN);
    g_auto(Evidence) evidence = {.tokens = sample->feedback.tokens};
    Score score = {0};
    if (!subject->error &&
        models_look_up(subject->models, subject->model, &evidence, &subject->error))
        score = score_of(&evidence);
    Prediction prediction = prediction_of(sample, score.log_odds);
    if (!score.is_trained)
        prediction.verdict = VERDICT_UNTRAINED;
    return prediction;
}

static bool is_reported(const Prediction *prediction, Reporting reporting)
{
    if (prediction->sample->label == LABEL_SPAM)
        return reporting == REPORTING_ALL || prediction->verdict != VERDICT_SPAM;
    return reporting == REPORTING_ALL ||
           (reporting == REPORTING_ERRORS && prediction->verdict != VERDICT_HAM);
}

/* Reports the samples together, and then refits the model if that is due. */
static void train(Subject *subject, void *const *samples, size_t count)
{
    if (subject->error)
        return;
    g_autofree Feedback *feedback = g_new(Feedback, count);
    Lane lane = {0};
    for (size_t i = 0; i < count; i++) {
        const Sample *sample = samples[i];
        feedback[i] = sample->feedback;
        feedback[i].model = (char *)subject->model;
        feedback[i].report.label = sample->label;
        feedback[i].report.reported = ++subject->clock;
        feedback[i].is_bulk = count > 1;
        feedback[i].is_unscored = true;
        learning_submit(subject->models, &lane, &feedback[i]);
    }
    for (size_t i = 0; i < count; i++)
        learning_wait(subject->models, &feedback[i], subject->error ? NULL : &subject->error);
    if (!subject->error)
        refit_now(subject->models, subject->model, REFIT_IF_DUE, &subject->error);
}

static void train_in_turn(Subject *subject, const Trial *trial, GArray *predictions)
{
    for (guint i = 0; i < trial->training->len; i++) {
        Prediction prediction = judge(subject, trial->training->pdata[i]);
        if (!trial->test)
            g_array_append_val(predictions, prediction);
        if (is_reported(&prediction, trial->reporting))
            train(subject, &trial->training->pdata[i], 1);
    }
}

GArray *trial_run(const Trial *trial, Method method, GError **error)
{
    g_autoptr(Settings) defaults = settings_new();
    ModelSettings settings = filter_model_settings(defaults);
    settings.method = method;
    g_autoptr(Models) models = models_open_in_memory(&settings);
    Subject subject = {models, .model = SITE_MODEL};
    if (trial->site) {
        train(&subject, trial->site->pdata, trial->site->len);
        subject.model = "user";
    }
    g_autoptr(GArray) predictions = g_array_new(false, false, sizeof(Prediction));
    if (trial->test && trial->reporting == REPORTING_ALL)
        train(&subject, trial->training->pdata, trial->training->len);
    else
        train_in_turn(&subject, trial, predictions);
    for (guint i = 0; trial->test && i < trial->test->len; i++) {
        Prediction prediction = judge(&subject, trial->test->pdata[i]);
        g_array_append_val(predictions, prediction);
    }
    if (!subject.error)
        return g_steal_pointer(&predictions);
    g_propagate_error(error, subject.error);
    return NULL;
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
