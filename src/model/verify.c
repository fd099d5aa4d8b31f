#include "model/verify.h"

#include "store/count_pages.h"
#include "store/ledger.h"
#include "store/membership.h"

#include <string.h>

void verification_clear(Verification *verification)
{
    g_clear_pointer(&verification->problems, g_ptr_array_unref);
}

/* With `drops_unreadable`, a report whose tokens are gone leaves the ledger: nothing can be counted
 * from it, and it would fail every refit. */
static void recount(Db *db, ModelEdit *edit, bool drops_unreadable)
{
    ModelRow *row = model_edit_row(edit);
    g_autoptr(GArray) reports = ledger_list(db, row->id);
    model_edit_start_over(edit, (Method)row->method);
    row->ledger_tokens = 0;
    for (guint i = 0; i < reports->len; i++) {
        Report *report = &g_array_index(reports, Report, i);
        g_autoptr(Tokens) tokens =
            drops_unreadable ? ledger_find_tokens(db, report) : ledger_tokens(db, report);
        if (!tokens) {
            ledger_delete(db, report);
            membership_rewind(db);
            continue;
        }
        row->ledger_tokens += (int64_t)tokens->count;
        model_edit_recount(edit, report, report->weight);
    }
}

static bool counts_match_ledger(Db *db, const char *model, Verification *verification)
{
    ModelEdit *edit = model_edit_open(db, NULL, model, METHOD_MARGIN);
    ModelRow stored = *model_edit_row(edit);
    bool matches = true;
    if (stored.id != 0) {
        recount(db, edit, false);
        const ModelRow *row = model_edit_row(edit);
        g_autoptr(CountArray) expected = model_edit_take_counts(edit);
        g_autoptr(CountArray) found = count_pages_read_all(db, &stored);
        matches = memcmp(&row->totals, &stored.totals, sizeof(Totals)) == 0 &&
                  row->ledger_tokens == stored.ledger_tokens && expected->size == found->size &&
                  memcmp(expected->counts, found->counts, count_array_bytes(found)) == 0;
        verification->models++;
        verification->reports += model_row_reports(row);
    }
    model_edit_free(edit);
    return matches;
}

static void repair(Batch *batch, void *model)
{
    recount(batch_db(batch), batch_edit(batch, model), true);
}

static bool verify_model(Store *store, Writer *repairer, char *model, Verification *verification,
                         GError **error)
{
    Db *db = store_read(store, error);
    if (!db)
        return false;
    g_autoptr(GError) fault = NULL;
    bool matches = counts_match_ledger(db, model, verification);
    if (store_end(store, db, &fault) && matches)
        return true;
    if (repairer) {
        g_clear_error(&fault);
        if (writer_run(repairer, repair, model, &fault)) {
            verification->repaired++;
            return true;
        }
    }
    g_ptr_array_add(verification->problems,
                    g_strdup_printf("the model of %s: %s", model_title(model),
                                    fault ? fault->message : "its counts differ from its ledger"));
    return true;
}

bool verify_models(Store *store, Writer *repairer, Verification *verification, GError **error)
{
    *verification = (Verification){.problems = g_ptr_array_new_with_free_func(g_free)};
    Db *db = store_read(store, error);
    if (!db)
        return false;
    db_check_integrity(db, verification->problems);
    g_autoptr(GArray) models = model_row_list(db);
    g_autoptr(GError) fault = NULL;
    if (!store_end(store, db, &fault))
        g_ptr_array_add(verification->problems, g_strdup(fault->message));
    if (verification->problems->len > 0)
        return true;
    for (guint i = 0; i < models->len; i++)
        if (!verify_model(store, repairer, g_array_index(models, NamedModelRow, i).name,
                          verification, error))
            return false;
    return true;
}
