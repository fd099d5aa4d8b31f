#include "filter/draft.h"

#include "bayes/count_table.h"
#include "store/ledger.h"
#include "store/pages.h"

struct Draft {
    Db *db;
    Cache *cache;
    char *name;
    ModelRow row;
    CountTable *changed; /* tallies that override the committed ones */
    bool has_new_counts;
    bool ignores_committed; /* `changed` is all there is */
    bool is_dirty;
};

Draft *draft_open(Db *db, Cache *cache, const char *name, Method method)
{
    Draft *draft = g_new(Draft, 1);
    *draft =
        (Draft){db, cache, g_strdup(name), model_row_find(db, name), .changed = count_table_new()};
    if (draft->row.id == 0) {
        draft->row.method = (int)method;
        draft->ignores_committed = true;
    }
    return draft;
}

void draft_free(Draft *draft)
{
    g_clear_pointer(&draft->changed, count_table_free);
    g_free(draft->name);
    g_free(draft);
}

ModelRow *draft_row(Draft *draft)
{
    return &draft->row;
}

View draft_view(Draft *draft, const Tokens *tokens)
{
    View view = {0};
    GError *error = NULL;
    if (!draft->ignores_committed && !db_has_failed(draft->db) &&
        !cache_view(draft->cache, draft->name, tokens, &view, &error))
        db_abort(draft->db, error);
    if (!view.evidence)
        view.evidence = evidence_new(tokens);
    if (draft->has_new_counts)
        count_table_get(draft->changed, tokens, view.evidence->tallies);
    view.method = (Method)draft->row.method;
    view.evidence->totals = draft->row.totals;
    return view;
}

static void adopt(Draft *draft, const Report *report, const Tokens *tokens, const View *view)
{
    if (report->weight > 0) {
        count_table_put(draft->changed, tokens, view->evidence->tallies);
        draft->has_new_counts = true;
    }
    draft->row.totals = view->evidence->totals;
    draft->is_dirty = true;
}

static void note_drift(Draft *draft, Label label, int64_t weight)
{
    draft->row.changes++;
    refit_note_drift(&draft->row.drift, label, weight);
}

void draft_add(Draft *draft, Report *report, const Tokens *tokens, View *view)
{
    if (draft->row.id == 0)
        model_row_save(draft->db, draft->name, &draft->row);
    ledger_insert(draft->db, draft->row.id, report, tokens);
    evidence_add(view->evidence, view->method, tokens, report->label, report->weight);
    adopt(draft, report, tokens, view);
    note_drift(draft, report->label, report->weight);
    draft->row.ledger_tokens += (int64_t)tokens->count;
    draft->row.last_report = MAX(draft->row.last_report, report->reported);
}

void draft_remove(Draft *draft, const Report *report)
{
    g_autoptr(Tokens) tokens = ledger_tokens(draft->db, report);
    g_auto(View) view = draft_view(draft, tokens);
    ledger_delete(draft->db, report);
    evidence_remove(view.evidence, view.method, tokens, report->label, report->weight);
    adopt(draft, report, tokens, &view);
    note_drift(draft, report->label, -(int64_t)report->weight);
    draft->row.ledger_tokens -= (int64_t)tokens->count;
}

void draft_start_from(Draft *draft, Method method, Fitted fitted)
{
    count_table_free(draft->changed);
    draft->changed = fitted.counts;
    draft->row.method = (int)method;
    draft->row.totals = fitted.totals;
    draft->ignores_committed = draft->has_new_counts = draft->is_dirty = true;
}

void draft_start_over(Draft *draft, Method method)
{
    draft_start_from(draft, method, (Fitted){.counts = count_table_new()});
}

void draft_recount(Draft *draft, Report *report, uint32_t weight)
{
    if (report->weight != weight) {
        report->weight = weight;
        ledger_save_weight(draft->db, report);
    }
    /* Many reports have no weight, and then their tokens need not be read. */
    g_autoptr(Tokens) tokens = weight > 0 ? ledger_tokens(draft->db, report) : tokens_new(0);
    g_auto(View) view = draft_view(draft, tokens);
    evidence_add(view.evidence, view.method, tokens, report->label, weight);
    adopt(draft, report, tokens, &view);
}

void draft_discard(Draft *draft, const Report *report)
{
    ledger_delete(draft->db, report);
    note_drift(draft, report->label, -(int64_t)report->weight);
}

Page *draft_take_counts(Draft *draft)
{
    size_t size;
    g_autofree Count *counts = count_table_drain(g_steal_pointer(&draft->changed), &size);
    if (draft->ignores_committed) {
        size_t kept = 0;
        for (size_t i = 0; i < size; i++)
            if (!tally_is_zero(counts[i].tally))
                counts[kept++] = counts[i];
        size = kept;
    }
    return page_new(counts, size);
}

bool draft_save(Draft *draft)
{
    if (!draft->is_dirty)
        return false;
    if (model_row_reports(&draft->row) == 0) {
        model_row_delete(draft->db, &draft->row);
        return true;
    }
    g_autoptr(Page) counts = draft_take_counts(draft);
    if (draft->ignores_committed)
        pages_replace(draft->db, &draft->row, counts);
    else if (counts->size > 0)
        pages_update(draft->db, &draft->row, counts);
    model_row_save(draft->db, draft->name, &draft->row);
    return true;
}
