/* The one thread that writes. Jobs that arrive together share a transaction and so one fsync,
 * but never each other's failure unless they are for the same model.
 * Between jobs it looks after the database, and opens it again after a fault.
 * Private to model/. */
#pragma once

#include "model/writing/write_batch.h"

typedef struct Writer Writer;

/* Tries to open the database first. Fails only if another daemon has it. */
Writer *writer_start(Store *store, Cache *cache, const ModelSettings *settings, GError **error);

/* Finishes the jobs that were submitted. */
void writer_stop(Writer *writer);

/* The settings that each batch starts with. */
void writer_configure(Writer *writer, const ModelSettings *settings);
ModelSettings writer_settings(Writer *writer);

/* From now on adds 1 to the eventfd `bell` after each transaction; -1 for none. */
void writer_set_bell(Writer *writer, int bell);

/* Each job must be passed to writer_wait before it or its lane is freed. */
void writer_submit(Writer *writer, Lane *lane, Job *job);
bool writer_has_done(Writer *writer, const Job *job);

/* Of all lanes, the jobs that have yet to start. */
size_t writer_waiting_jobs(Writer *writer);

/* Returns once the job is durable, or has failed and changed nothing. */
bool writer_wait(Writer *writer, Job *job, GError **error);

/* Submits a job that nobody waits for. The writer passes its data to `free_data` when it has run or
 * failed, or at once if too many such jobs are waiting. */
void writer_submit_and_leave(Writer *writer, Job *job);

/* Submits a job of its own transaction, and waits for it. */
bool writer_run(Writer *writer, void (*run)(Batch *batch, void *data), void *data, GError **error);
