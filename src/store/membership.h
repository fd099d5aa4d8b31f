/* Where this database stands in a cluster. Positions are numbers of the cluster's changes. */
#pragma once

#include "store/db.h"

typedef struct Membership {
    int64_t database; /* made at random with the file, so its backups have the same */
    bool is_enrolled; /* changes go into the outbox; never unset */
    int64_t cluster;  /* the id of the one that it has joined, or 0 */
    int64_t position; /* every change up to here is applied */
    int64_t checked;  /* erasures up to here are found by asking about the whole ledger */
    int64_t era;      /* these two are the cluster's when it was last seen */
    int64_t head;
} Membership;

Membership membership_read(Db *db);
void membership_save(Db *db, const Membership *membership);

/* Has the cluster's reports fetched again, after some were lost here. */
void membership_rewind(Db *db);
