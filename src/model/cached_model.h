/* One committed state of a model, in memory. Its pages are read when a message first needs them,
 * and are shared with later snapshots for as long as the database keeps them. Any thread. */
#pragma once

#include "model/view.h"
#include "store/model_row.h"

typedef struct CachedModel CachedModel;

/* The model as `db` sees it. `earlier` may be NULL; it is returned again if nothing has changed. */
CachedModel *cached_model_read(Db *db, const char *name, CachedModel *earlier);
CachedModel *cached_model_ref(CachedModel *cached);
void cached_model_unref(CachedModel *cached);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CachedModel, cached_model_unref)

bool cached_model_exists(const CachedModel *cached);
size_t cached_model_bytes(const CachedModel *cached);

/* Sets `view` from memory. Returns false, and sets nothing, if a page is missing. */
bool cached_model_view(CachedModel *cached, const Tokens *tokens, View *view);

/* Sets `view`, reading missing pages from the transaction that cached_model_read was given. It
 * keeps them while the cached is smaller than `max_bytes`. */
void cached_model_fetch_view(CachedModel *cached, Db *db, size_t max_bytes, const Tokens *tokens,
                             View *view);
