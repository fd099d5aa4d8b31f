#include "eval/model.h"

#include "bayes/count_table.h"
#include "bayes/ledger_weights.h"
#include "bayes/score.h"

#include <string.h>

typedef struct Row {
    Report report;
    const Tokens *tokens;
} Row;

struct Model {
    Method method;
    const Model *site;
    GTree *ledger; /* of Row, by digest */
    CountTable *counts;
    Totals totals;
    Drift drift;
    int64_t clock;
};

static int compare_digests(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    return memcmp(left, right, sizeof(Digest));
}

Model *model_new(Method method, const Model *site)
{
    Model *model = g_new(Model, 1);
    *model = (Model){method, site, g_tree_new_full(compare_digests, NULL, NULL, g_free),
                     .counts = count_table_new()};
    return model;
}

void model_free(Model *model)
{
    g_tree_unref(model->ledger);
    count_table_free(model->counts);
    g_free(model);
}

static Evidence *look_up(const Model *model, const Tokens *tokens)
{
    if (!model)
        return NULL;
    Evidence *evidence = evidence_new(tokens);
    evidence->totals = model->totals;
    count_table_get(model->counts, tokens, evidence->tallies);
    return evidence;
}

double model_log_odds(const Model *model, const Sample *sample, bool *is_trained)
{
    g_autoptr(Evidence) own = look_up(model, sample->tokens);
    g_autoptr(Evidence) site = look_up(model->site, sample->tokens);
    *is_trained = score_is_trained(own, site);
    return score_log_odds(model->method, sample->tokens, own, site);
}

/* `sign` is 1 to add the report and -1 to remove it. */
static void count(Model *model, const Row *row, int sign)
{
    const Tokens *tokens = row->report.weight > 0 ? row->tokens : &(Tokens){0};
    g_autoptr(Evidence) own = look_up(model, tokens);
    (sign > 0 ? evidence_add : evidence_remove)(own, model->method, tokens, row->report.label,
                                                row->report.weight);
    count_table_put(model->counts, tokens, own->tallies);
    model->totals = own->totals;
    drift_note(&model->drift, row->report.label, sign * (int64_t)row->report.weight);
}

void model_report(Model *model, const Sample *sample)
{
    Row *row = g_tree_lookup(model->ledger, &sample->digest);
    if (sample->is_gtube || (row && row->report.label == sample->label))
        return;
    if (row) {
        count(model, row, -1);
    } else {
        row = g_new0(Row, 1);
        row->report.digest = sample->digest;
        g_tree_insert(model->ledger, &row->report.digest, row);
    }
    g_autoptr(Evidence) own = look_up(model, sample->tokens);
    g_autoptr(Evidence) site = look_up(model->site, sample->tokens);
    row->tokens = sample->tokens;
    row->report.label = sample->label;
    row->report.id = row->report.reported = ++model->clock;
    row->report.weight = score_weigh(model->method, row->tokens, sample->label, own, site);
    count(model, row, 1);
}

typedef struct Loan {
    const Model *model;
    Evidence *site;
} Loan;

static bool load(void *context, const Report *report, const Tokens **tokens, const Evidence **site)
{
    Loan *loan = context;
    const Row *row = g_tree_lookup(loan->model->ledger, &report->digest);
    g_free(loan->site);
    *tokens = row->tokens;
    *site = loan->site = look_up(loan->model->site, row->tokens);
    return true;
}

void model_refit_if_due(Model *model)
{
    if (!drift_calls_for_refit(model->method, &model->totals, &model->drift))
        return;
    g_autofree Report *reports = g_new(Report, (size_t)g_tree_nnodes(model->ledger));
    size_t size = 0;
    for (GTreeNode *node = g_tree_node_first(model->ledger); node; node = g_tree_node_next(node))
        reports[size++] = ((const Row *)g_tree_node_value(node))->report;
    Loan loan = {model, NULL};
    Fitted fitted = ledger_weights_find(model->method, reports, size, load, &loan);
    g_free(loan.site);

    count_table_free(model->counts);
    model->counts = fitted.counts;
    model->totals = fitted.totals;
    for (size_t i = 0; i < size; i++) {
        Row *row = g_tree_lookup(model->ledger, &reports[i].digest);
        row->report.weight = reports[i].weight;
    }
    model->drift = (Drift){0};
}
