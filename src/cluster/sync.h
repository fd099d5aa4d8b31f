/* Moves changes between this host's database and the shared ledger. Private to this folder. */
#pragma once

#include "cluster/shared.h"
#include "filter/filter.h"

/* Has the database keep an outbox from now on, if it does not yet. */
bool sync_enrol(Filter *filter, GError **error);

/* Lasts as long as its connection, which it borrows. */
typedef struct Sync Sync;
Sync *sync_new(Filter *filter, Postgres *postgres);
void sync_free(Sync *sync);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sync, sync_free)

/* Publishes what is in the outbox, and then applies one page of the cluster's changes. Sets the
 * `position` and `behind` of `status`. */
bool sync_round(Sync *sync, ClusterStatus *status, GError **error);
