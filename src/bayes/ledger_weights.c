#include "bayes/ledger_weights.h"

#include "bayes/calibration.h"
#include "bayes/report_hold.h"
#include "bayes/report_weight.h"

#include <math.h>

enum {
    PASSES = 2,
    LATEST_REPORTS = 64,
    LATEST_CORRECTIONS = 6, /* of each label, so that sorted training upholds the same ones */

    /* Each is the divisor of a share. */
    DUE_REPORTS = 8,
    DUE_ONE_SIDED_WEIGHT = 32,
    DUE_ONE_SIDED_REPORTS = 48,
};

void drift_note(Drift *drift, Label label, int64_t weight)
{
    drift->reports++;
    drift->weight += label == LABEL_SPAM ? weight : -weight;
}

/* A run of reports under one label tilts every score, so it brings the refit forward. */
bool drift_calls_for_refit(Method method, const Totals *totals, const Drift *drift)
{
    int64_t reports = totals_reports(totals);
    int64_t weight = totals->weight[LABEL_HAM] + totals->weight[LABEL_SPAM];
    bool is_one_sided = ABS(drift->weight) * DUE_ONE_SIDED_WEIGHT > weight;
    return method == METHOD_MARGIN && drift->reports > 0 &&
           drift->reports * (is_one_sided ? DUE_ONE_SIDED_REPORTS : DUE_REPORTS) >= reports;
}

typedef struct Fit {
    Method method;
    ReportLoader load;
    void *context;
    CountTable *counts;
    Totals totals;
    double shift;
    /* On the report that was taken up last; only `own` is not borrowed. */
    Evidence evidence;
} Fit;

static bool take_up(Fit *fit, const Report *report)
{
    Evidence *evidence = &fit->evidence;
    if (!fit->load(fit->context, report, &evidence->tokens, &evidence->site))
        return false;
    g_free(evidence->own);
    evidence->own = model_counts_new(fit->method, evidence->tokens);
    evidence->own->totals = fit->totals;
    evidence->own->shift = fit->shift;
    count_table_get(fit->counts, evidence->tokens, evidence->own->tallies);
    return true;
}

static void set_weight(Fit *fit, Report *report, uint32_t weight)
{
    if (weight == report->weight ||
        !model_counts_have_room(fit->evidence.own, fit->evidence.tokens))
        return;
    model_counts_reweigh(fit->evidence.own, fit->evidence.tokens, report->label,
                         (int64_t)weight - report->weight);
    count_table_put(fit->counts, fit->evidence.tokens, fit->evidence.own->tallies);
    fit->totals = fit->evidence.own->totals;
    report->weight = weight;
}

static void set_hold(Fit *fit, Report *report)
{
    ModelCounts *own = fit->evidence.own;
    g_autoptr(Tokens) sketch = sketch_of(fit->evidence.tokens);
    count_table_get(fit->counts, sketch, own->held);
    report->hold = report_hold_find(&fit->evidence, report, 0);
    if (report->hold == 0)
        return;
    model_counts_rehold(own, fit->evidence.tokens, report->label, report->hold);
    count_table_put(fit->counts, sketch, own->held);
    fit->totals = own->totals;
}

typedef struct Entry {
    Report *report;
    ReportWeight weighing; /* its latest */
    bool is_weighed;
    bool needs_hold;
} Entry;

/* The steps of the last pass shrink to nothing, so that its final reports do not tilt the model. */
static void run_pass(Fit *fit, Entry *entries, size_t count, bool is_last)
{
    for (size_t i = 0; i < count; i++) {
        Report *report = entries[i].report;
        if (entries[i].weighing.is_easy || !take_up(fit, report))
            continue;
        Evidence usable = evidence_that_adds_up(&fit->evidence);
        entries[i].needs_hold = tokens_need_hold(usable.tokens);
        entries[i].weighing = report_weight_find(&usable, report);
        entries[i].weighing.unlearned += usable.site ? (float)usable.site->shift : 0;
        entries[i].is_weighed = true;
        double step = (double)entries[i].weighing.weight - report->weight;
        if (is_last)
            step *= 1 - (double)i / (double)count;
        set_weight(fit, report, (uint32_t)lround(report->weight + step));
        entries[i].weighing.is_easy &= report->weight == 0;
    }
}

static void calibrate(Fit *fit, const Entry *entries, size_t count)
{
    g_autofree Probe *probes = g_new(Probe, count);
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        if (entries[i].is_weighed)
            probes[size++] = (Probe){entries[i].report->label, entries[i].weighing.unlearned,
                                     entries[i].report->source == SOURCE_INFERRED};
    fit->shift = calibration_shift(probes, size);
}

static int by_time(const void *left, const void *right)
{
    const Report *a = ((const Entry *)left)->report;
    const Report *b = ((const Entry *)right)->report;
    if (a->reported != b->reported)
        return a->reported < b->reported ? -1 : 1;
    return (a > b) - (a < b);
}

/* The only step that looks at time, so that the newest report has the last word. The site's older
 * reports get no hold: among thousands, those that the rest contradict are mostly misfiled. */
static void hold_reports(Fit *fit, Entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, by_time);
    bool is_user = fit->evidence.site != NULL;
    size_t corrections[LABEL_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        corrections[entries[i].report->label] += entries[i].weighing.is_held_back;
    for (size_t i = 0; i < count; i++) {
        Report *report = entries[i].report;
        bool is_correction =
            entries[i].weighing.is_held_back && corrections[report->label]-- <= LATEST_CORRECTIONS;
        if (report->source != SOURCE_INFERRED &&
            (is_user || is_correction || entries[i].needs_hold || count - i <= LATEST_REPORTS) &&
            take_up(fit, report))
            set_hold(fit, report);
    }
}

static void fit_to_margin(Fit *fit, Report *reports, size_t count)
{
    g_autofree Entry *entries = g_new0(Entry, count);
    for (size_t i = 0; i < count; i++)
        entries[i].report = &reports[i];
    for (int pass = 1; pass <= PASSES; pass++)
        run_pass(fit, entries, count, pass == PASSES);
    calibrate(fit, entries, count);
    hold_reports(fit, entries, count);
}

static void count_each_once(Fit *fit, Report *reports, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (take_up(fit, &reports[i]))
            set_weight(fit, &reports[i], 1);
}

Fitted ledger_weights_find(Method method, Report *reports, size_t count, ReportLoader load,
                           void *context)
{
    Fit fit = {method, load, context, .counts = count_table_new()};
    for (size_t i = 0; i < count; i++) {
        reports[i].weight = reports[i].hold = 0;
        fit.totals.messages[reports[i].label]++;
    }
    if (count > 0)
        (method == METHOD_MARGIN ? fit_to_margin : count_each_once)(&fit, reports, count);
    g_free(fit.evidence.own);
    return (Fitted){fit.counts, fit.totals, fit.shift};
}
