#include "model/writing/write_batch.h"

#include "bayes/score.h"

enum { NEW_COUNTS_MAX = 1000 * 1000 };

struct Batch {
    Store *store;
    Cache *cache;
    WriteRation *ration;
    ModelSettings settings;
    Db *db;
    GHashTable *edits;
    GHashTable *shares; /* for each model, roughly how many of the pages written are its own */
    int64_t all_shares;
    int64_t new_counts;
};

Batch *batch_begin(Store *store, Cache *cache, WriteRation *ration, const ModelSettings *settings)
{
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){
        store,
        cache,
        ration,
        *settings,
        store_write(store),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)model_edit_free),
        .shares = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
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

static void add_share(Batch *batch, const char *model, int64_t pages)
{
    int64_t *share = g_hash_table_lookup(batch->shares, model);
    if (!share)
        g_hash_table_insert(batch->shares, g_strdup(model), share = g_new0(int64_t, 1));
    *share += pages;
    batch->all_shares += pages;
}

bool batch_admit(Batch *batch, const char *model, GError **error)
{
    add_share(batch, model, 1);
    return write_ration_admit(batch->ration, model, batch->settings.max_user_writes_mb, error);
}

bool batch_is_full(const Batch *batch)
{
    return batch->new_counts > NEW_COUNTS_MAX;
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
    int64_t vocabulary = evidence->own->totals.vocabulary;
    model_edit_add(edit, report, evidence->tokens, evidence->own);
    batch->new_counts += evidence->own->totals.vocabulary - vocabulary;
    add_share(batch, model, 1);
}

static bool save(Batch *batch, const char *model, ModelEdit *edit)
{
    const ModelRow *row = model_edit_row(edit);
    int64_t generation = row->generation;
    if (!model_edit_save(edit))
        return false;
    add_share(batch, model, row->generation == generation ? 1 : (int64_t)1 << row->page_bits);
    return true;
}

static void charge(const Batch *batch, int64_t bytes)
{
    GHashTableIter shares;
    g_hash_table_iter_init(&shares, batch->shares);
    for (void *model, *share; g_hash_table_iter_next(&shares, &model, &share);)
        write_ration_charge(batch->ration, model, batch->settings.max_user_writes_mb,
                            bytes * *(const int64_t *)share / batch->all_shares);
}

bool batch_commit(Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    GHashTableIter edits;
    g_hash_table_iter_init(&edits, batch->edits);
    for (void *model, *edit; g_hash_table_iter_next(&edits, &model, &edit);)
        if (save(batch, model, edit))
            g_ptr_array_add(changed, model);
    bool committed = store_end(batch->store, batch->db, error);
    for (guint i = 0; i < changed->len; i++)
        cache_invalidate(batch->cache, changed->pdata[i]);
    charge(batch, db_take_bytes_written(batch->db));
    g_hash_table_unref(batch->shares);
    g_hash_table_unref(batch->edits);
    g_free(batch);
    return committed;
}
