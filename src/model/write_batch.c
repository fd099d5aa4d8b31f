#include "model/write_batch.h"

struct Batch {
    Store *store;
    Cache *cache;
    Method method;
    Db *db;
    GHashTable *edits;
};

Batch *batch_begin(Store *store, Cache *cache, Method method)
{
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){
        store, cache, method, store_write(store),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)model_edit_free)};
    return batch;
}

Db *batch_db(Batch *batch)
{
    return batch->db;
}

ModelEdit *batch_edit(Batch *batch, const char *model)
{
    ModelEdit *edit = g_hash_table_lookup(batch->edits, model);
    if (!edit) {
        edit = model_edit_open(batch->db, batch->cache, model, batch->method);
        g_hash_table_insert(batch->edits, g_strdup(model), edit);
    }
    return edit;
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
