#include "filter/batch.h"

struct Batch {
    Store *store;
    Cache *cache;
    Method method;
    Db *db;
    GHashTable *drafts;
};

Batch *batch_begin(Store *store, Cache *cache, Method method)
{
    Batch *batch = g_new(Batch, 1);
    *batch =
        (Batch){store, cache, method, store_write(store),
                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)draft_free)};
    return batch;
}

Db *batch_db(Batch *batch)
{
    return batch->db;
}

Draft *batch_draft(Batch *batch, const char *model)
{
    Draft *draft = g_hash_table_lookup(batch->drafts, model);
    if (!draft) {
        draft = draft_open(batch->db, batch->cache, model, batch->method);
        g_hash_table_insert(batch->drafts, g_strdup(model), draft);
    }
    return draft;
}

bool batch_commit(Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    GHashTableIter drafts;
    g_hash_table_iter_init(&drafts, batch->drafts);
    for (void *model, *draft; g_hash_table_iter_next(&drafts, &model, &draft);)
        if (draft_save(draft))
            g_ptr_array_add(changed, model);
    bool committed = store_end(batch->store, batch->db, error);
    for (guint i = 0; i < changed->len; i++)
        cache_invalidate(batch->cache, changed->pdata[i]);
    g_hash_table_unref(batch->drafts);
    g_free(batch);
    return committed;
}
