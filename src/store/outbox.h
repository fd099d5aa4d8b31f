/* The changes to the ledger that a cluster has yet to hear of. It keeps only the last one on each
 * message, and holds neither tokens nor names: those are read from the ledger when it is sent. */
#pragma once

#include "store/ledger.h"

/* These numbers are stored. */
typedef enum ChangeKind {
    CHANGE_VOID, /* superseded; sent only so that its number counts as published */
    CHANGE_REPORT,
    CHANGE_FORGET,
    CHANGE_RESET,
    CHANGE_OFFER, /* a report, unless the cluster has later word on the message */
    CHANGE_CHECK, /* asks whether the cluster still has the report */
} ChangeKind;

typedef struct Change {
    ChangeKind kind;
    int64_t origin; /* the db_session that made it */
    int64_t number; /* ascends, in an outbox or in the cluster */
    Digest model_key;
    char *model;    /* NULL where the key has to do */
    Report report;  /* for an erasure, only the digest and the time */
    Tokens *tokens; /* NULL for an erasure */
} Change;

/* An empty array of Change, which owns their names and tokens. */
GArray *changes_new(void);

/* A hash that stands for a model where its name must not stay. */
Digest outbox_model_key(const char *model);

/* The name of the model with that key, for the caller to free; or NULL. It tries every name. */
char *outbox_find_model(Db *db, const Digest *model_key);

/* These do nothing unless the database is enrolled in a cluster. */
void outbox_note_report(Db *db, const char *model, const Report *report);
void outbox_note_forget(Db *db, const char *model, const Digest *digest);
void outbox_note_reset(Db *db, const char *model);

/* Queues every report that is not waiting already: an offer if it was made after `time`, and
 * otherwise a check. The labels come mixed, which is how other hosts learn best. */
void outbox_note_ledger(Db *db, int64_t time);

/* Whether a change on this message, or a reset of its model, is waiting. */
bool outbox_covers(Db *db, const Digest *model_key, const Digest *digest);

int64_t outbox_size(Db *db);
int64_t outbox_last_number(Db *db);

/* The first changes, up to `max_count` of them or about `max_bytes` of tokens. */
GArray *outbox_read(Db *db, size_t max_count, size_t max_bytes);

/* Returns false if a later change has replaced it. */
bool outbox_remove(Db *db, const Change *change);
