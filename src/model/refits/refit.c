#include "model/refits/refit.h"

#include "bayes/score.h"
#include "model/model_parts.h"
#include "model/refits/ledger_reader.h"
#include "store/ledger.h"

#include <string.h>

typedef struct Refit {
    const char *model;
    Method method;
    ModelRow row; /* at the start */
    int64_t site_changes;
    GArray *reports; /* at the start, and then with their new weights */
    Fitted fitted;
} Refit;

static int compare_digests(const void *a, const void *b)
{
    return memcmp(&((const Report *)a)->digest, &((const Report *)b)->digest, sizeof(Digest));
}

static const Report *find_fitted(const Refit *refit, const Report *report)
{
    const Report *fitted =
        bsearch(report, refit->reports->data, refit->reports->len, sizeof(Report), compare_digests);
    return fitted && fitted->id == report->id ? fitted : NULL;
}

static void count_latecomer(Batch *batch, const char *model, Report *report)
{
    g_autoptr(Tokens) tokens = ledger_tokens(batch_db(batch), report);
    g_auto(Evidence) evidence = {.tokens = tokens};
    batch_look_up(batch, model, &evidence);
    score_weigh(&evidence, report);
    model_edit_count(batch_edit(batch, model), report);
}

/* The ledger may have changed since the refit began. The refit's counts still hold any report that
 * has left, so in that case the reports that stay are counted again. Reports that came meanwhile
 * are weighed on top, as new ones always are. */
static void put_in_force(Batch *batch, void *context)
{
    Refit *refit = context;
    ModelEdit *edit = batch_edit(batch, refit->model);
    if (model_edit_row(edit)->id != refit->row.id)
        return;
    g_autoptr(GArray) reports = ledger_list(batch_db(batch), refit->row.id);
    g_autofree const Report **fitted = g_new(const Report *, reports->len);
    guint staying = 0;
    for (guint i = 0; i < reports->len; i++) {
        fitted[i] = find_fitted(refit, &g_array_index(reports, Report, i));
        staying += fitted[i] != NULL;
    }
    bool recounts = staying < refit->reports->len;
    if (recounts) {
        count_table_free(refit->fitted.counts);
        refit->fitted = (Fitted){count_table_new(), .shift = refit->fitted.shift};
    }
    model_edit_take_fitted(edit, refit->method, refit->fitted);
    refit->fitted.counts = NULL;
    model_edit_note_fit(edit, refit->site_changes, &refit->row.drift);
    for (guint i = 0; i < reports->len; i++) {
        const Report *stored = &g_array_index(reports, Report, i);
        if (fitted[i] && recounts)
            model_edit_count(edit, fitted[i]);
        else if (fitted[i] &&
                 (fitted[i]->weight != stored->weight || fitted[i]->hold != stored->hold))
            model_edit_save_weight(edit, fitted[i]);
    }
    for (guint i = 0; i < reports->len; i++)
        if (!fitted[i])
            count_latecomer(batch, refit->model, &g_array_index(reports, Report, i));
}

bool refit_model(Models *models, const char *model, Method method,
                 const atomic_bool *is_interrupted, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    Refit refit = {model, method, model_row_find(db, model),
                   .site_changes = model_row_find(db, SITE_MODEL).changes};
    g_autoptr(GArray) reports = refit.reports = ledger_list(db, refit.row.id);
    if (!store_end(models->store, db, error))
        return false;
    if (reports->len == 0)
        return true;
    LedgerReader *reader = ledger_reader_new(models, model, reports, is_interrupted);
    refit.fitted = ledger_weights_find(method, (Report *)reports->data, reports->len,
                                       ledger_reader_load, reader);
    bool is_in_force = ledger_reader_finish(reader, error) &&
                       writer_run(models->writer, put_in_force, &refit, error);
    count_table_free(refit.fitted.counts);
    return is_in_force;
}
