/* Where this database stands in a cluster. The cluster numbers its changes, and `position`,
 * `checked`, `head` and `horizon` are such numbers. docs/cluster.md defines the terms. */
#pragma once

#include "store/db.h"

typedef struct Membership {
    int64_t database; /* an id, made at random with the file, so its backups have the same */
    bool is_enrolled; /* changes go into the outbox; never unset */
    int64_t cluster;  /* the id of the cluster that it has joined, or 0 */
    int64_t position; /* every change up to here is applied */
    int64_t checked;  /* erasures up to here need not be applied: the ledgers were compared since */
    int64_t era;      /* these two are the cluster's when it was last seen */
    int64_t head;
    int64_t horizon; /* the highest seen; this host too has deleted the erasures up to here */
    int64_t address; /* a hash of where it last found the cluster; see postgres_address */
} Membership;

/* Whether `next` is in another cluster, to which this host's erasures do not apply. A new id at the
 * old address is no move: the database was made anew, and a new host was the first to use it. */
static inline bool membership_moves(const Membership *host, const Membership *next)
{
    return next->cluster != host->cluster && next->address != host->address;
}

Membership membership_read(Db *db);
void membership_save(Db *db, const Membership *membership);

/* Sets the position back, so that the host fetches all the cluster's reports again. */
void membership_rewind(Db *db);
