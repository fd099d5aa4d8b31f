/* This host's database as a copy of a cluster's ledger. The cluster's thread reads the outbox
 * through these functions, and applies the cluster's changes. Applying a change trims no model, and
 * adds nothing to the outbox. docs/cluster.md defines the terms. */
#pragma once

#include "model/refits/unsettled.h"
#include "store/membership.h"
#include "store/outbox.h"

/* Has the database keep an outbox from now on, if it does not yet. */
bool replica_enrol(Models *models, GError **error);

/* From now on, each commit adds 1 to the eventfd `bell`; -1 for none. */
void replica_set_bell(Models *models, int bell);

/* How many changes wait in the outbox, or -1. */
int64_t replica_backlog(Models *models, GError **error);

/* For one thread. The caller sets the first two fields, and replica_read the others. */
typedef struct Replica {
    Models *models;
    Unsettled *unsettled; /* is told of each model that a write changes */
    int64_t session;
    Membership host;
    int64_t last_number; /* in the outbox */
} Replica;

bool replica_read(Replica *replica, GError **error);

/* See outbox_read. NULL after a failure. */
GArray *replica_read_outbox(Replica *replica, size_t max_count, size_t max_bytes, GError **error);

/* See erasure_table_read. NULL after a failure. */
GArray *replica_read_erasures(Replica *replica, int64_t horizon, const Change *last,
                              size_t max_count, GError **error);

/* Each function below is one transaction, which also saves `next` as the host's membership. It
 * fails if the database was repaired or replaced since replica_read.
 *
 * This one queues the whole ledger for comparison with the cluster's; see outbox_note_ledger. */
bool replica_queue_ledger(Replica *replica, const Membership *next, int64_t offers_after,
                          GError **error);

/* Takes published changes out of the outbox. Where a change's answer says that the cluster has
 * no report on its message, this host drops its report too. */
bool replica_acknowledge(Replica *replica, const Membership *next, const GArray *changes,
                         const Answer *answers, GError **error);

/* Applies the cluster's changes. Adds the name of each model that was reset to `erased`, which must
 * free them with g_free. */
bool replica_adopt(Replica *replica, const Membership *next, const GArray *changes,
                   GPtrArray *erased, GError **error);
