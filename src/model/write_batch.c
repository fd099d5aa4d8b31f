#include "model/write_batch.h"

#include "bayes/score.h"

struct Batch {
    Store *store;
    Cache *cache;
    ModelSettings settings;
    Db *db;
    GHashTable *edits;
};

Batch *batch_begin(Store *store, Cache *cache, const ModelSettings *settings)
{
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){
        store, cache, *settings, store_write(store),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)model_edit_free)};
    return batch;
}

Db *batch_db(Batch *batch)
{
    return batch->db;
}

const ModelSettings *batch_settings(const Batch *batch)
{
    return &batch->settings;
}

ModelEdit *batch_edit(Batch *batch, const char *model)
{
    ModelEdit *edit = g_hash_table_lookup(batch->edits, model);
    if (!edit) {
        edit = model_edit_open(batch->db, batch->cache, model, batch->settings.method);
        g_hash_table_insert(batch->edits, g_strdup(model), edit);
    }
    return edit;
}

void batch_look_up(Batch *batch, const char *model, Evidence *evidence)
{
    evidence_clear(evidence);
    evidence->own = model_edit_look_up(batch_edit(batch, model), evidence->tokens);
    if (!is_site_model(model))
        evidence->site = model_edit_look_up(batch_edit(batch, SITE_MODEL), evidence->tokens);
}

void batch_add_report(Batch *batch, const char *model, Report *report, Evidence *evidence)
{
    ModelEdit *edit = batch_edit(batch, model);
    if (totals_reports(&model_edit_row(edit)->totals) == 0)
        model_edit_note_fit(edit, model_edit_row(batch_edit(batch, SITE_MODEL))->changes, NULL);
    score_weigh(evidence, report);
    model_edit_add(edit, report, evidence->tokens, evidence->own);
}

bool batch_commit(Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    GHashTableIter edits;
    g_hash_table_iter_init(&edits, batch->edits);
    for (void *model, *edit; g_hash_table_iter_next(&edits, &model, &edit);)
        if (model_edit_save(edit))
            g_ptr_array_add(changed, model);
    bool committed = store_end(batch->store, batch->db, error);
    for (guint i = 0; i < changed->len; i++)
        cache_invalidate(batch->cache, changed->pdata[i]);
    g_hash_table_unref(batch->edits);
    g_free(batch);
    return committed;
}
