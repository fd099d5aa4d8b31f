#include "model/cache.h"

#include "base/locking.h"
#include "model/cached_model.h"

#include <stdatomic.h>
#include <string.h>

enum {
    ENTRY_OVERHEAD = 160,
    /* Anyone can send mail to made-up addresses. Remembering that they have no model must not push
     * out the models that exist, so those entries are kept apart. */
    ABSENT_MAX = 16384,
    /* Caching a model costs several times as much as searching it on disk. So a full cache takes in
     * a model at only one in this many misses: busy models soon get in, and others cost little. */
    ADMISSION_INTERVAL = 64,
};

typedef struct Entry {
    char *model;
    CachedModel *cached;
    bool is_stale; /* a write has changed the model, but most of its pages may still hold */
    size_t bytes;
    GList link; /* in `present` or `absent` */
} Entry;

struct Cache {
    Store *store;
    atomic_uint_fast64_t hits;
    atomic_uint_fast64_t misses;

    GMutex mutex; /* guards the rest */
    GHashTable *entries;
    GQueue present; /* most recently used first */
    GQueue absent;
    size_t bytes;
    size_t max_bytes;
    uint64_t invalidations;
    uint64_t clearings;
    unsigned strangers; /* misses while the cache was full */
};

/* What a reader found in the cache before it went to the database. */
typedef struct Glimpse {
    CachedModel *cached;
    bool is_current;
    uint64_t invalidations;
    uint64_t clearings;
    size_t max_bytes; /* 0 if the model is not to be taken in */
} Glimpse;

static void entry_free(void *data)
{
    Entry *entry = data;
    cached_model_unref(entry->cached);
    g_free(entry->model);
    g_free(entry);
}

static GQueue *queue_of(Cache *cache, const Entry *entry)
{
    return cached_model_exists(entry->cached) ? &cache->present : &cache->absent;
}

/* Freeing a model's pages takes time, so entries go to `removed`, to be freed after unlocking. */
static void take_out(Cache *cache, Entry *entry, GPtrArray *removed)
{
    g_queue_unlink(queue_of(cache, entry), &entry->link);
    g_hash_table_remove(cache->entries, entry->model);
    cache->bytes -= entry->bytes;
    g_ptr_array_add(removed, entry);
}

static void shrink(Cache *cache, size_t max_bytes, size_t max_absent, GPtrArray *removed)
{
    while (cache->absent.length > max_absent)
        take_out(cache, cache->absent.tail->data, removed);
    while (cache->bytes > max_bytes)
        take_out(cache, cache->present.tail->data, removed);
}

Cache *cache_new(Store *store)
{
    Cache *cache = g_new0(Cache, 1);
    cache->store = store;
    cache->entries = g_hash_table_new(g_str_hash, g_str_equal);
    return cache;
}

void cache_clear(Cache *cache)
{
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(entry_free);
    HOLD(&cache->mutex);
    cache->clearings++;
    shrink(cache, 0, 0, removed);
}

void cache_free(Cache *cache)
{
    cache_clear(cache);
    g_hash_table_unref(cache->entries);
    g_free(cache);
}

void cache_set_size(Cache *cache, size_t bytes)
{
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(entry_free);
    HOLD(&cache->mutex);
    cache->max_bytes = bytes;
    shrink(cache, bytes, ABSENT_MAX, removed);
}

void cache_invalidate(Cache *cache, const char *model)
{
    HOLD(&cache->mutex);
    Entry *entry = g_hash_table_lookup(cache->entries, model);
    if (entry)
        entry->is_stale = true;
    cache->invalidations++;
}

static Glimpse glimpse_at(Cache *cache, const char *model)
{
    HOLD(&cache->mutex);
    Glimpse glimpse = {NULL, false, cache->invalidations, cache->clearings, cache->max_bytes};
    Entry *entry = g_hash_table_lookup(cache->entries, model);
    if (entry) {
        g_queue_unlink(queue_of(cache, entry), &entry->link);
        g_queue_push_head_link(queue_of(cache, entry), &entry->link);
        glimpse.cached = cached_model_ref(entry->cached);
        glimpse.is_current = !entry->is_stale;
    } else if (cache->bytes > cache->max_bytes / 16 * 15 && !is_site_model(model) &&
               ++cache->strangers % ADMISSION_INTERVAL != 0) {
        glimpse.max_bytes = 0;
    }
    return glimpse;
}

static void install(Cache *cache, const char *model, CachedModel *cached, const Glimpse *glimpse)
{
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(entry_free);
    HOLD(&cache->mutex);
    if (glimpse->clearings != cache->clearings)
        return;
    Entry *older = g_hash_table_lookup(cache->entries, model);
    if (older)
        take_out(cache, older, removed);
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){
        .model = g_strdup(model),
        .cached = cached_model_ref(cached),
        /* If any commit came meanwhile, the model may have been read before it. */
        .is_stale = glimpse->invalidations != cache->invalidations,
        .bytes = cached_model_exists(cached) ? cached_model_bytes(cached) + ENTRY_OVERHEAD : 0,
        .link.data = entry,
    };
    g_hash_table_insert(cache->entries, entry->model, entry);
    g_queue_push_head_link(queue_of(cache, entry), &entry->link);
    cache->bytes += entry->bytes;
    shrink(cache, cache->max_bytes, ABSENT_MAX, removed);
}

static ModelCounts *look_up(Cache *cache, const char *model, const Tokens *tokens, GError **error)
{
    Glimpse glimpse = glimpse_at(cache, model);
    g_autoptr(CachedModel) earlier = glimpse.cached;
    g_autoptr(ModelCounts) counts =
        glimpse.is_current ? cached_model_look_up(earlier, NULL, 0, tokens) : NULL;
    if (counts) {
        cache->hits++;
        return g_steal_pointer(&counts);
    }
    cache->misses++;
    Db *db = store_read(cache->store, error);
    if (!db)
        return NULL;
    g_autoptr(CachedModel) cached = cached_model_read(db, model, earlier);
    /* A model that outgrows the cache keeps a part of itself, and leaves room for the others. */
    counts = cached_model_look_up(cached, db, glimpse.max_bytes / 4 * 3, tokens);
    if (!store_end(cache->store, db, error))
        return NULL;
    if (glimpse.max_bytes > 0 || !cached_model_exists(cached))
        install(cache, model, cached, &glimpse);
    return g_steal_pointer(&counts);
}

ModelCounts *cache_look_up(Cache *cache, const char *model, const Tokens *tokens, GError **error)
{
    g_autoptr(ModelCounts) counts = look_up(cache, model, tokens, error);
    if (counts && counts->totals.holds > 0) {
        g_autoptr(Tokens) sketch = sketch_of(tokens);
        g_autoptr(ModelCounts) held = look_up(cache, model, sketch, error);
        if (!held)
            return NULL;
        memcpy(counts->held, held->tallies, sizeof counts->held);
    }
    return g_steal_pointer(&counts);
}

CacheUsage cache_usage(Cache *cache)
{
    HOLD(&cache->mutex);
    return (CacheUsage){cache->hits, cache->misses, cache->bytes};
}
