#include "model/refit.h"

#include "base/error.h"
#include "bayes/ledger_weights.h"
#include "model/learning.h"
#include "store/ledger.h"

#include <string.h>

/* An open transaction holds back the write-ahead log, so a long refit uses many short ones. */
enum { LOADS_PER_TRANSACTION = 256 };

typedef struct Fitting {
    const Fitter *fitter;
    const char *model;
    Method method;
    ModelRow row; /* at the start */
    int64_t site_changes;
    GArray *reports; /* at the start, and then with their new weights */
    Fitted fitted;

    Db *db;
    unsigned loads;
    Tokens *tokens; /* these two are on loan to the classifier */
    View site;
    GError *error;
} Fitting;

static void end_reading(Fitting *fitting)
{
    if (fitting->db)
        store_end(fitting->fitter->store, g_steal_pointer(&fitting->db),
                  fitting->error ? NULL : &fitting->error);
}

static void take_back(Fitting *fitting)
{
    g_clear_pointer(&fitting->tokens, g_free);
    view_clear(&fitting->site);
}

static bool load(void *context, const Report *report, const Tokens **tokens, const Evidence **site)
{
    Fitting *fitting = context;
    const Fitter *fitter = fitting->fitter;
    take_back(fitting);
    if (++fitting->loads % LOADS_PER_TRANSACTION == 0)
        end_reading(fitting);
    if (!fitting->error && *fitter->is_interrupted)
        fail(&fitting->error, EX_TEMPFAIL, "the daemon is stopping");
    if (!fitting->error && !fitting->db)
        fitting->db = store_read(fitter->store, &fitting->error);
    if (fitting->error || !(fitting->tokens = ledger_find_tokens(fitting->db, report)))
        return false;
    if (!is_site_model(fitting->model) &&
        !cache_view(fitter->cache, SITE_MODEL, fitting->tokens, &fitting->site, &fitting->error))
        return false;
    *tokens = fitting->tokens;
    *site = view_as_base(&fitting->site, fitting->method);
    return true;
}

static int compare_digests(const void *a, const void *b)
{
    return memcmp(&((const Report *)a)->digest, &((const Report *)b)->digest, sizeof(Digest));
}

static const Report *find_fitted(const Fitting *fitting, const Report *report)
{
    const Report *fitted = bsearch(report, fitting->reports->data, fitting->reports->len,
                                   sizeof(Report), compare_digests);
    return fitted && fitted->id == report->id ? fitted : NULL;
}

static bool has_lost_reports(const Fitting *fitting, const GArray *reports)
{
    guint kept = 0;
    for (guint i = 0; i < reports->len; i++)
        kept += find_fitted(fitting, &g_array_index(reports, Report, i)) != NULL;
    return kept < fitting->reports->len;
}

/* The ledger may have changed since the start. The fit's counts hold the tokens of any report that
 * has left it, so then all that stay are counted again. Reports that came meanwhile are weighed on
 * top, as new ones always are. */
static void install(Batch *batch, void *context)
{
    Fitting *fitting = context;
    ModelEdit *edit = batch_edit(batch, fitting->model);
    ModelRow *row = model_edit_row(edit);
    if (row->id != fitting->row.id)
        return;
    g_autoptr(GArray) reports = ledger_list(batch_db(batch), row->id);
    g_autoptr(GPtrArray) latecomers = g_ptr_array_new();
    bool recounts = has_lost_reports(fitting, reports);
    model_edit_start_from(edit, fitting->method, fitting->fitted);
    fitting->fitted.counts = NULL;
    if (recounts)
        model_edit_start_over(edit, fitting->method);
    row->site_changes = fitting->site_changes;
    row->drift.reports -= fitting->row.drift.reports;
    row->drift.weight -= fitting->row.drift.weight;
    for (guint i = 0; i < reports->len; i++) {
        Report *report = &g_array_index(reports, Report, i);
        const Report *fitted = find_fitted(fitting, report);
        if (!fitted)
            g_ptr_array_add(latecomers, report);
        else if (recounts)
            model_edit_recount(edit, report, fitted->weight);
        else if (fitted->weight != report->weight)
            ledger_save_weight(batch_db(batch), fitted);
    }
    for (guint i = 0; i < latecomers->len; i++) {
        Report *report = latecomers->pdata[i];
        model_edit_recount(edit, report, learning_weigh(batch, fitting->model, report));
    }
}

bool fitting_run(const Fitter *fitter, const char *model, Method method, GError **error)
{
    Fitting fitting = {fitter, model, method, .db = store_read(fitter->store, error)};
    if (!fitting.db)
        return false;
    fitting.row = model_row_find(fitting.db, model);
    fitting.site_changes = model_row_find(fitting.db, SITE_MODEL).changes;
    g_autoptr(GArray) reports = fitting.reports = ledger_list(fitting.db, fitting.row.id);
    fitting.fitted =
        ledger_weights_find(method, (Report *)reports->data, reports->len, load, &fitting);
    take_back(&fitting);
    end_reading(&fitting);
    if (!fitting.error && reports->len > 0)
        writer_run(fitter->writer, install, &fitting, &fitting.error);
    count_table_free(fitting.fitted.counts);
    if (fitting.error)
        g_propagate_error(error, fitting.error);
    return !fitting.error;
}
