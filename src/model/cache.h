/* The models that were used last, up to a size. It holds only copies of what is committed, so
 * anything in it can be dropped at any time. Any thread; no call waits for a write. */
#pragma once

#include "model/view.h"
#include "store/store.h"

typedef struct Cache Cache;

Cache *cache_new(Store *store);
void cache_free(Cache *cache);
void cache_set_size(Cache *cache, size_t bytes);

/* Sets `view`. A model that does not exist has empty evidence. */
bool cache_view(Cache *cache, const char *model, const Tokens *tokens, View *view, GError **error);

/* Call after committing a change to the model, and before acknowledging it. */
void cache_invalidate(Cache *cache, const char *model);

/* Drops everything, for when the database is no longer the one that was read. */
void cache_clear(Cache *cache);

typedef struct CacheUsage {
    uint64_t hits;
    uint64_t misses;
    size_t bytes;
} CacheUsage;

CacheUsage cache_usage(Cache *cache);
