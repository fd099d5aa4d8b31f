/* The models that were used last, up to a size. It holds only copies of what is committed, so
 * anything in it can be dropped at any time. Any thread; no call waits for a write.
 * Private to this folder. */
#pragma once

#include "model/models.h"
#include "store/store.h"

typedef struct Cache Cache;

Cache *cache_new(Store *store);
void cache_free(Cache *cache);
void cache_set_size(Cache *cache, size_t bytes);

/* The model's counts for `tokens`, for the caller to free; or NULL. They are all zero for a model
 * that does not exist. */
ModelCounts *cache_look_up(Cache *cache, const char *model, const Tokens *tokens, GError **error);

/* Call after committing a change to the model, and before acknowledging it. */
void cache_invalidate(Cache *cache, const char *model);

/* Drops everything, for when the database is no longer the one that was read. */
void cache_clear(Cache *cache);

CacheUsage cache_usage(Cache *cache);
