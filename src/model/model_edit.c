#include "model/model_edit.h"

#include "bayes/count_table.h"
#include "store/count_pages.h"
#include "store/ledger.h"

struct ModelEdit {
    Db *db;
    Cache *cache;
    char *name;
    ModelRow row;
    CountTable *changed; /* tallies that override the committed ones */
    bool has_new_counts;
    bool ignores_committed; /* `changed` is all there is */
    bool is_dirty;
};

ModelEdit *model_edit_open(Db *db, Cache *cache, const char *name, Method method)
{
    ModelEdit *edit = g_new(ModelEdit, 1);
    *edit = (ModelEdit){db, cache, g_strdup(name), model_row_find(db, name),
                        .changed = count_table_new()};
    if (edit->row.id == 0) {
        edit->row.method = (int)method;
        edit->ignores_committed = true;
    }
    return edit;
}

void model_edit_free(ModelEdit *edit)
{
    g_clear_pointer(&edit->changed, count_table_free);
    g_free(edit->name);
    g_free(edit);
}

ModelRow *model_edit_row(ModelEdit *edit)
{
    return &edit->row;
}

View model_edit_view(ModelEdit *edit, const Tokens *tokens)
{
    View view = {0};
    GError *error = NULL;
    if (!edit->ignores_committed && !db_has_failed(edit->db) &&
        !cache_view(edit->cache, edit->name, tokens, &view, &error))
        db_abort(edit->db, error);
    if (!view.evidence)
        view.evidence = evidence_new(tokens);
    if (edit->has_new_counts)
        count_table_get(edit->changed, tokens, view.evidence->tallies);
    view.method = (Method)edit->row.method;
    view.evidence->totals = edit->row.totals;
    return view;
}

static void adopt(ModelEdit *edit, const Report *report, const Tokens *tokens, const View *view)
{
    if (report->weight > 0) {
        count_table_put(edit->changed, tokens, view->evidence->tallies);
        edit->has_new_counts = true;
    }
    edit->row.totals = view->evidence->totals;
    edit->is_dirty = true;
}

static void note_drift(ModelEdit *edit, Label label, int64_t weight)
{
    edit->row.changes++;
    drift_note(&edit->row.drift, label, weight);
}

void model_edit_add(ModelEdit *edit, Report *report, const Tokens *tokens, View *view)
{
    if (edit->row.id == 0)
        model_row_save(edit->db, edit->name, &edit->row);
    ledger_insert(edit->db, edit->row.id, report, tokens);
    evidence_add(view->evidence, view->method, tokens, report->label, report->weight);
    adopt(edit, report, tokens, view);
    note_drift(edit, report->label, report->weight);
    edit->row.ledger_tokens += (int64_t)tokens->count;
    edit->row.last_report = MAX(edit->row.last_report, report->reported);
}

void model_edit_remove(ModelEdit *edit, const Report *report)
{
    g_autoptr(Tokens) tokens = ledger_tokens(edit->db, report);
    g_auto(View) view = model_edit_view(edit, tokens);
    ledger_delete(edit->db, report);
    evidence_remove(view.evidence, view.method, tokens, report->label, report->weight);
    adopt(edit, report, tokens, &view);
    note_drift(edit, report->label, -(int64_t)report->weight);
    edit->row.ledger_tokens -= (int64_t)tokens->count;
}

void model_edit_start_from(ModelEdit *edit, Method method, Fitted fitted)
{
    count_table_free(edit->changed);
    edit->changed = fitted.counts;
    edit->row.method = (int)method;
    edit->row.totals = fitted.totals;
    edit->ignores_committed = edit->has_new_counts = edit->is_dirty = true;
}

void model_edit_start_over(ModelEdit *edit, Method method)
{
    model_edit_start_from(edit, method, (Fitted){.counts = count_table_new()});
}

void model_edit_recount(ModelEdit *edit, Report *report, uint32_t weight)
{
    if (report->weight != weight) {
        report->weight = weight;
        ledger_save_weight(edit->db, report);
    }
    /* Many reports have no weight, and then their tokens need not be read. */
    g_autoptr(Tokens) tokens = weight > 0 ? ledger_tokens(edit->db, report) : tokens_new(0);
    g_auto(View) view = model_edit_view(edit, tokens);
    evidence_add(view.evidence, view.method, tokens, report->label, weight);
    adopt(edit, report, tokens, &view);
}

void model_edit_discard(ModelEdit *edit, const Report *report)
{
    ledger_delete(edit->db, report);
    note_drift(edit, report->label, -(int64_t)report->weight);
}

CountArray *model_edit_take_counts(ModelEdit *edit)
{
    size_t size;
    g_autofree Count *counts = count_table_drain(g_steal_pointer(&edit->changed), &size);
    if (edit->ignores_committed) {
        size_t kept = 0;
        for (size_t i = 0; i < size; i++)
            if (!tally_is_zero(counts[i].tally))
                counts[kept++] = counts[i];
        size = kept;
    }
    return count_array_new(counts, size);
}

bool model_edit_save(ModelEdit *edit)
{
    if (!edit->is_dirty)
        return false;
    if (model_row_reports(&edit->row) == 0) {
        model_row_delete(edit->db, &edit->row);
        return true;
    }
    g_autoptr(CountArray) counts = model_edit_take_counts(edit);
    if (edit->ignores_committed)
        count_pages_replace(edit->db, &edit->row, counts);
    else if (counts->size > 0)
        count_pages_update(edit->db, &edit->row, counts);
    model_row_save(edit->db, edit->name, &edit->row);
    return true;
}
