/* One committed state of a model, in memory. Its pages are read when a message first needs them,
 * and are shared with later snapshots for as long as the database keeps them. Any thread. */
#pragma once

#include "filter/view.h"
#include "store/model_row.h"

typedef struct Snapshot Snapshot;

/* The model as `db` sees it. `earlier` may be NULL; it is returned again if nothing has changed. */
Snapshot *snapshot_read(Db *db, const char *name, Snapshot *earlier);
Snapshot *snapshot_ref(Snapshot *snapshot);
void snapshot_unref(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_unref)

bool snapshot_exists(const Snapshot *snapshot);
size_t snapshot_bytes(const Snapshot *snapshot);

/* Sets `view` from memory. Returns false, and sets nothing, if a page is missing. */
bool snapshot_view(Snapshot *snapshot, const Tokens *tokens, View *view);

/* Sets `view`, reading missing pages from the transaction that snapshot_read was given. It keeps
 * them while the snapshot is smaller than `max_bytes`. */
void snapshot_fetch_view(Snapshot *snapshot, Db *db, size_t max_bytes, const Tokens *tokens,
                         View *view);
