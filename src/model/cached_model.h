/* One committed state of a model, in memory. Its pages are read as messages need them,
 * and are shared with later states until the database rewrites them. Any thread.
 * Private to this folder. */
#pragma once

#include "bayes/model_counts.h"
#include "store/model_row.h"

typedef struct CachedModel CachedModel;

/* The model as `db` sees it. `earlier` may be NULL; it is returned again if nothing has changed. */
CachedModel *cached_model_read(Db *db, const char *name, CachedModel *earlier);
CachedModel *cached_model_ref(CachedModel *cached);
void cached_model_unref(CachedModel *cached);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CachedModel, cached_model_unref)

bool cached_model_exists(const CachedModel *cached);
size_t cached_model_bytes(const CachedModel *cached);

/* The counts for `tokens`, for the caller to free. What is not in memory is read from `db`, in the
 * transaction that cached_model_read was given, and some of it is kept if the model then stays
 * within `max_bytes`. With NULL and 0 for those two, the result is NULL if anything is missing. */
ModelCounts *cached_model_look_up(CachedModel *cached, Db *db, size_t max_bytes,
                                  const Tokens *tokens);
