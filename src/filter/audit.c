#include "filter/audit.h"

#include "store/ledger.h"
#include "store/membership.h"
#include "store/pages.h"

#include <string.h>

void audit_clear(Audit *audit)
{
    g_clear_pointer(&audit->problems, g_ptr_array_unref);
}

/* With `drops_unreadable`, a report whose tokens are gone leaves the ledger: nothing can be counted
 * from it, and it would fail every refit. */
static void recount(Db *db, Draft *draft, bool drops_unreadable)
{
    ModelRow *row = draft_row(draft);
    g_autoptr(GArray) reports = ledger_list(db, row->id);
    draft_start_over(draft, (Method)row->method);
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
        draft_recount(draft, report, report->weight);
    }
}

static bool counts_match_ledger(Db *db, const char *model, Audit *audit)
{
    Draft *draft = draft_open(db, NULL, model, METHOD_MARGIN);
    ModelRow stored = *draft_row(draft);
    bool matches = true;
    if (stored.id != 0) {
        recount(db, draft, false);
        const ModelRow *row = draft_row(draft);
        g_autoptr(Page) expected = draft_take_counts(draft);
        g_autoptr(Page) found = pages_read_all(db, &stored);
        matches = memcmp(&row->totals, &stored.totals, sizeof(Totals)) == 0 &&
                  row->ledger_tokens == stored.ledger_tokens && expected->size == found->size &&
                  memcmp(expected->counts, found->counts, page_bytes(found)) == 0;
        audit->models++;
        audit->reports += model_row_reports(row);
    }
    draft_free(draft);
    return matches;
}

static void repair(Batch *batch, void *model)
{
    recount(batch_db(batch), batch_draft(batch, model), true);
}

static bool audit_model(Store *store, Writer *repairer, char *model, Audit *audit, GError **error)
{
    Db *db = store_read(store, error);
    if (!db)
        return false;
    g_autoptr(GError) fault = NULL;
    bool matches = counts_match_ledger(db, model, audit);
    if (store_end(store, db, &fault) && matches)
        return true;
    if (repairer) {
        g_clear_error(&fault);
        if (writer_run(repairer, repair, model, &fault)) {
            audit->repaired++;
            return true;
        }
    }
    g_ptr_array_add(audit->problems,
                    g_strdup_printf("the model of %s: %s", model_title(model),
                                    fault ? fault->message : "its counts differ from its ledger"));
    return true;
}

bool audit_run(Store *store, Writer *repairer, Audit *audit, GError **error)
{
    *audit = (Audit){.problems = g_ptr_array_new_with_free_func(g_free)};
    Db *db = store_read(store, error);
    if (!db)
        return false;
    db_check_integrity(db, audit->problems);
    g_autoptr(GArray) models = model_row_list(db);
    g_autoptr(GError) fault = NULL;
    if (!store_end(store, db, &fault))
        g_ptr_array_add(audit->problems, g_strdup(fault->message));
    if (audit->problems->len > 0)
        return true;
    for (guint i = 0; i < models->len; i++)
        if (!audit_model(store, repairer, g_array_index(models, NamedModelRow, i).name, audit,
                         error))
            return false;
    return true;
}
