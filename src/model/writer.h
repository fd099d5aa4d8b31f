/* The one thread that writes. Jobs that arrive together share a transaction and so one fsync.
 * Between jobs it looks after the database, and opens it again after a fault. */
#pragma once

#include "model/write_batch.h"

typedef struct Writer Writer;

typedef struct Job {
    /* Runs on the writer's thread. To fail, it fails the batch's transaction. */
    void (*run)(Batch *batch, void *data);
    void *data;
    bool is_patient; /* more will follow, so the commit may wait for them */
    bool is_alone;   /* gets a transaction to itself */

    /* The writer's. */
    bool is_done;
    GError *error;
} Job;

/* Tries to open the database first. Fails only if another daemon has it. */
Writer *writer_start(Store *store, Cache *cache, GError **error);

/* Finishes the jobs that were submitted. */
void writer_stop(Writer *writer);

/* For new models. */
void writer_set_method(Writer *writer, Method method);

/* From now on adds 1 to the eventfd `bell` after each transaction; -1 for none. */
void writer_set_bell(Writer *writer, int bell);

/* One client's waiting jobs, all zero at first. They run in order, and lanes take turns, so that
 * nobody waits for the whole of another's bulk. */
typedef struct Lane {
    GQueue jobs; /* the writer's */
} Lane;

/* Each job must be passed to writer_wait before it or its lane is freed. */
void writer_submit(Writer *writer, Lane *lane, Job *job);
bool writer_has_done(Writer *writer, const Job *job);

/* Returns once the job is durable, or has failed and changed nothing. */
bool writer_wait(Writer *writer, Job *job, GError **error);

/* Submits a job of its own transaction, and waits for it. */
bool writer_run(Writer *writer, void (*run)(Batch *batch, void *data), void *data, GError **error);
