#include "model/verify.h"

#include "model/model_parts.h"
#include "store/counts/count_pages.h"
#include "store/ledger.h"
#include "store/membership.h"

#include <string.h>

void verification_clear(Verification *verification)
{
    g_clear_pointer(&verification->problems, g_ptr_array_unref);
}

static bool counts_match_ledger(Db *db, const char *model, Verification *verification)
{
    ModelEdit *edit = model_edit_open(db, NULL, model, METHOD_MARGIN);
    ModelRow stored = *model_edit_row(edit);
    bool matches = true;
    if (stored.id != 0) {
        model_edit_rebuild(edit, NULL, NULL);
        const ModelRow *row = model_edit_row(edit);
        g_autoptr(CountArray) expected = model_edit_take_counts(edit);
        g_autoptr(CountArray) found = count_pages_read_all(db, &stored);
        matches = memcmp(&row->totals, &stored.totals, sizeof(Totals)) == 0 &&
                  memcmp(&row->size, &stored.size, sizeof(LedgerSize)) == 0 &&
                  expected->size == found->size &&
                  memcmp(expected->counts, found->counts, count_array_bytes(found)) == 0;
        verification->models++;
        verification->reports += totals_reports(&row->totals);
    }
    model_edit_free(edit);
    return matches;
}

/* Nothing can be counted from a report whose tokens are gone, and it would fail every refit. So it
 * leaves the ledger, and a cluster's copy of it is fetched again. */
static bool is_readable(void *db, const Report *report)
{
    g_autoptr(Tokens) tokens = ledger_find_tokens(db, report);
    if (!tokens)
        membership_rewind(db);
    return tokens != NULL;
}

static void repair(Batch *batch, void *model)
{
    model_edit_rebuild(batch_edit(batch, model), is_readable, batch_db(batch));
}

static bool verify_model(Models *models, bool repairs, char *model, Verification *verification,
                         GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    g_autoptr(GError) fault = NULL;
    bool matches = counts_match_ledger(db, model, verification);
    if (store_end(models->store, db, &fault) && matches)
        return true;
    if (repairs) {
        g_clear_error(&fault);
        if (writer_run(models->writer, repair, model, &fault)) {
            verification->repaired++;
            return true;
        }
    }
    g_ptr_array_add(verification->problems,
                    g_strdup_printf("the model of %s: %s", model_title(model),
                                    fault ? fault->message : "its counts differ from its ledger"));
    return true;
}

bool verify_models(Models *models, bool repairs, Verification *verification, GError **error)
{
    *verification = (Verification){.problems = g_ptr_array_new_with_free_func(g_free)};
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    db_check_integrity(db, verification->problems);
    g_autoptr(GArray) rows = model_row_list(db);
    g_autoptr(GError) fault = NULL;
    if (!store_end(models->store, db, &fault))
        g_ptr_array_add(verification->problems, g_strdup(fault->message));
    if (verification->problems->len > 0)
        return true;
    for (guint i = 0; i < rows->len; i++)
        if (!verify_model(models, repairs, g_array_index(rows, NamedModelRow, i).name, verification,
                          error))
            return false;
    return true;
}
