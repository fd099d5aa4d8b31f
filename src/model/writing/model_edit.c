#include "model/writing/model_edit.h"

#include "bayes/count_table.h"
#include "store/counts/count_pages.h"
#include "store/fact_table.h"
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

const ModelRow *model_edit_row(const ModelEdit *edit)
{
    return &edit->row;
}

ModelCounts *model_edit_look_up(ModelEdit *edit, const Tokens *tokens)
{
    ModelCounts *counts = NULL;
    GError *error = NULL;
    if (!edit->ignores_committed && !db_has_failed(edit->db) &&
        !(counts = cache_look_up(edit->cache, edit->name, tokens, &error)))
        db_abort(edit->db, error);
    if (!counts)
        counts = model_counts_new((Method)edit->row.method, tokens);
    if (edit->has_new_counts)
        count_table_get(edit->changed, tokens, counts->tallies);
    counts->method = (Method)edit->row.method;
    counts->totals = edit->row.totals;
    counts->shift = edit->row.shift;
    if (counts->totals.holds == 0) {
        memset(counts->held, 0, sizeof counts->held);
    } else if (edit->has_new_counts) {
        g_autoptr(Tokens) sketch = sketch_of(tokens);
        count_table_get(edit->changed, sketch, counts->held);
    }
    return counts;
}

static void keep_counts(ModelEdit *edit, const Report *report, const Tokens *tokens,
                        const ModelCounts *counts)
{
    if (report->weight > 0) {
        count_table_put(edit->changed, tokens, counts->tallies);
        edit->has_new_counts = true;
    }
    if (report->hold > 0) {
        g_autoptr(Tokens) sketch = sketch_of(tokens);
        count_table_put(edit->changed, sketch, counts->held);
        edit->has_new_counts = true;
    }
    edit->row.totals = counts->totals;
    edit->is_dirty = true;
}

static void note_drift(ModelEdit *edit, Label label, int64_t weight)
{
    edit->row.changes++;
    drift_note(&edit->row.drift, label, weight);
}

/* `sign` is 1 for a report that is added, and -1 for one that is removed. */
static void note_size(ModelEdit *edit, const Report *report, const Tokens *tokens, int sign)
{
    LedgerSize *size = &edit->row.size;
    size->tokens += sign * (int64_t)tokens->count;
    if (report->source == SOURCE_INFERRED) {
        size->inferred_tokens += sign * (int64_t)tokens->count;
        size->inferred[report->label] += sign;
    }
}

/* Makes the model if it does not exist. */
static int64_t id_of(ModelEdit *edit)
{
    if (edit->row.id == 0)
        model_row_save(edit->db, edit->name, &edit->row);
    return edit->row.id;
}

void model_edit_add(ModelEdit *edit, Report *report, const Tokens *tokens, ModelCounts *counts)
{
    ledger_insert(edit->db, id_of(edit), report, tokens);
    model_counts_add(counts, tokens, report);
    keep_counts(edit, report, tokens, counts);
    note_drift(edit, report->label, report->weight);
    note_size(edit, report, tokens, 1);
    edit->row.last_report = MAX(edit->row.last_report, report->reported);
}

void model_edit_add_unweighed(ModelEdit *edit, Report *report, const Tokens *tokens)
{
    report->weight = report->hold = 0;
    model_edit_add(edit, report, tokens, &(ModelCounts){.totals = edit->row.totals});
    edit->row.drift.reports = MAX(edit->row.drift.reports, totals_reports(&edit->row.totals));
}

void model_edit_unweigh(ModelEdit *edit, Label label)
{
    g_autoptr(GArray) reports = ledger_list(edit->db, edit->row.id);
    for (guint i = 0; i < reports->len; i++) {
        Report *report = &g_array_index(reports, Report, i);
        if (report->label != label || report->weight == 0)
            continue;
        g_autoptr(Tokens) tokens = ledger_tokens(edit->db, report);
        g_autoptr(ModelCounts) counts = model_edit_look_up(edit, tokens);
        model_counts_reweigh(counts, tokens, label, -(int64_t)report->weight);
        keep_counts(edit, report, tokens, counts);
        report->weight = 0;
        model_edit_save_weight(edit, report);
    }
}

static void delete_from_ledger(ModelEdit *edit, const Report *report)
{
    ledger_delete(edit->db, report);
    note_drift(edit, report->label, -(int64_t)report->weight);
}

void model_edit_remove(ModelEdit *edit, const Report *report)
{
    g_autoptr(Tokens) tokens = ledger_tokens(edit->db, report);
    g_autoptr(ModelCounts) counts = model_edit_look_up(edit, tokens);
    delete_from_ledger(edit, report);
    model_counts_remove(counts, tokens, report);
    keep_counts(edit, report, tokens, counts);
    note_size(edit, report, tokens, -1);
}

bool model_edit_remove_fact(ModelEdit *edit, const Digest *key)
{
    bool was_there = edit->row.facts > 0 && fact_table_delete(edit->db, edit->row.id, key);
    edit->row.facts -= was_there;
    edit->is_dirty |= was_there;
    return was_there;
}

void model_edit_put_fact(ModelEdit *edit, const Fact *fact)
{
    model_edit_remove_fact(edit, &fact->key);
    fact_table_insert(edit->db, id_of(edit), fact);
    edit->row.facts++;
    edit->is_dirty = true;
}

void model_edit_note_fit(ModelEdit *edit, int64_t site_changes, const Drift *settled)
{
    edit->row.site_changes = site_changes;
    if (settled) {
        edit->row.drift.reports -= settled->reports;
        edit->row.drift.weight -= settled->weight;
    }
}

void model_edit_take_fitted(ModelEdit *edit, Method method, Fitted fitted)
{
    count_table_free(edit->changed);
    edit->changed = fitted.counts;
    edit->row.method = (int)method;
    edit->row.totals = fitted.totals;
    edit->row.shift = fitted.shift;
    edit->ignores_committed = edit->has_new_counts = edit->is_dirty = true;
}

static void empty_counts(ModelEdit *edit, Method method)
{
    model_edit_take_fitted(edit, method, (Fitted){count_table_new(), .shift = edit->row.shift});
}

static void count_tokens(ModelEdit *edit, const Report *report, const Tokens *tokens)
{
    g_autoptr(ModelCounts) counts = model_edit_look_up(edit, tokens);
    model_counts_add(counts, tokens, report);
    keep_counts(edit, report, tokens, counts);
}

void model_edit_save_weight(ModelEdit *edit, const Report *report)
{
    ledger_save_weight(edit->db, report);
}

void model_edit_count(ModelEdit *edit, const Report *report)
{
    /* Many reports have no weight, and then their tokens need not be read. */
    g_autoptr(Tokens) tokens =
        report->weight > 0 || report->hold > 0 ? ledger_tokens(edit->db, report) : tokens_new(0);
    count_tokens(edit, report, tokens);
    model_edit_save_weight(edit, report);
}

void model_edit_rebuild(ModelEdit *edit, ReportFilter *keeps, void *context)
{
    g_autoptr(GArray) reports = ledger_list(edit->db, edit->row.id);
    empty_counts(edit, (Method)edit->row.method);
    edit->row.size = (LedgerSize){0};
    for (guint i = 0; i < reports->len; i++) {
        const Report *report = &g_array_index(reports, Report, i);
        if (keeps && !keeps(context, report)) {
            delete_from_ledger(edit, report);
            continue;
        }
        g_autoptr(Tokens) tokens = ledger_tokens(edit->db, report);
        note_size(edit, report, tokens, 1);
        count_tokens(edit, report, tokens);
    }
}

void model_edit_erase(ModelEdit *edit)
{
    empty_counts(edit, (Method)edit->row.method);
    edit->row.shift = 0;
    edit->row.facts = 0;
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
    if (totals_reports(&edit->row.totals) + edit->row.facts == 0) {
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
