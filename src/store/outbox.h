/* The outbox: this host's changes that are not yet published to its cluster. docs/cluster.md
 * defines the terms. It keeps only the last change to each message or fact. It holds neither tokens
 * nor names, which are read from the ledger when the change is sent. */
#pragma once

#include "base/fact.h"
#include "store/ledger.h"

/* These numbers are stored. */
typedef enum ChangeKind {
    CHANGE_VOID,   /* superseded; sent only so that its number counts as published */
    CHANGE_REPORT, /* a report or a fact */
    CHANGE_FORGET,
    CHANGE_RESET,
    CHANGE_OFFER,   /* a report, unless the cluster has a later change on the message */
    CHANGE_CHECK,   /* asks whether the cluster still has the report */
    CHANGE_RETRACT, /* a forget that applies only to an inferred report */
    CHANGE_REPLACE, /* a report that replaces any other; see in_place_of */
    /* A forget of something that this host does not hold, but may have yet to fetch. Unlike other
     * forgets, it is not remembered if the cluster does not hold that either. */
    CHANGE_FORGET_UNSEEN,
    CHANGE_KINDS,

    /* An erasure that the cluster may have lost. It spares reports that are later than its time.
     * These come from erasure_table.h, and are never in the outbox. */
    CHANGE_OLD_FORGET,
    CHANGE_OLD_RESET,
} ChangeKind;

typedef struct Change {
    ChangeKind kind;
    int64_t origin;   /* the db_session that made it */
    int64_t number;   /* ascends, in an outbox or in the cluster */
    Digest model_key; /* digest_of_text of the model's name */
    char *model;      /* NULL if only the key is known */
    Report report;    /* of a fact or an erasure: the digest, the time and the source */
    Tokens *tokens;   /* NULL unless it carries a report */
    Fact fact;        /* of kind FACT_NONE unless it carries a fact */
    int64_t erased;   /* of an offer: the time of the last erasure that the report outlived, or 0 */
} Change;

/* The cluster's answer to a change that was published. */
typedef struct Answer {
    bool is_absent; /* it has no report or fact with the change's digest */
    int64_t erased; /* the time of its erasure with that digest, or -1 */
} Answer;

/* A reset is stored under an empty digest. */
static inline size_t change_digest_size(const Change *change)
{
    return change->kind == CHANGE_RESET || change->kind == CHANGE_OLD_RESET ? 0 : sizeof(Digest);
}

static inline bool change_carries_content(const Change *change)
{
    return change->kind == CHANGE_REPORT || change->kind == CHANGE_REPLACE ||
           change->kind == CHANGE_OFFER;
}

/* An empty array of Change, which owns what they point to. */
GArray *changes_new(void);

/* Notes a change to the report or fact with that digest, or with NULL to the whole model. Does
 * nothing unless the database is enrolled in a cluster. */
void outbox_note(Db *db, ChangeKind kind, const char *model, const Digest *digest);

/* Queues every report and fact that is not waiting already: as an offer if it was made after
 * `time`, and otherwise as a check. They go in order of digest, which mixes spam and ham, so that
 * other hosts can weigh them well as they arrive. */
void outbox_note_ledger(Db *db, int64_t time);

/* Whether a change on this message, or a reset of its model, is waiting. */
bool outbox_covers(Db *db, const Digest *model_key, const Digest *digest);

int64_t outbox_size(Db *db);
int64_t outbox_last_number(Db *db);

/* The first changes, up to `max_count` of them or about `max_bytes` of tokens. */
GArray *outbox_read(Db *db, size_t max_count, size_t max_bytes);

/* Removes a change that was published. Returns false if a later change has replaced it
 * meanwhile. */
bool outbox_remove(Db *db, const Change *change);
