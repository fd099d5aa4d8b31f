/* The database file and its connections: one that writes, and a pool that reads.
 *
 * A store outlives any fault of its file. While the file cannot be used, transactions fail with
 * EX_TEMPFAIL and the cause, until store_tend finds that the cause is gone. */
#pragma once

#include "store/db.h"

#include <stdint.h>

typedef struct Store Store;

/* Opens nothing: store_tend does. */
Store *store_new(const char *path);

/* A store that has no file and keeps nothing, for experiments. It has one connection, so only one
 * thread at a time may be in a transaction, and a read inside a write sees that write. */
Store *store_new_in_memory(void);

/* No transaction may be open. */
void store_free(Store *store);

/* Starts a transaction that sees one committed state, and never waits for a write. Any thread.
 * Returns NULL if the file is not open. Keep it short: it holds back the write-ahead log. */
Db *store_read(Store *store, GError **error);

/* Ends a transaction from store_read or store_write. A write is durable once this succeeds. */
bool store_end(Store *store, Db *db, GError **error);

/* A descriptor, for the caller to close, of a consistent copy that has no name; or -1. The copy
 * takes room beside the database until then. Any thread. */
int store_backup(Store *store, GError **error);

/* The size of the database with its log, in bytes. Any thread. */
int64_t store_size(const Store *store);

/* Whether the disk has less than 5% and less than 1 GB free. Any thread. */
bool store_is_short_of_room(const Store *store);

/* The functions below are for one thread, the only one that writes. */

/* Opens or creates the file if it is not open, and opens it again if it was replaced or has failed.
 * Then `reopened` is set, and nothing read earlier still holds. Fails with EX_UNAVAILABLE if
 * another daemon has the file. */
bool store_tend(Store *store, bool *reopened, GError **error);

/* Starts a write, after store_tend has succeeded. */
Db *store_write(Store *store);

/* Moves the write-ahead log into the file if the last commit left it long. Call it once that commit
 * is acknowledged, so that nobody waits for this. */
void store_checkpoint(Store *store);

/* Moves the write-ahead log into the file and empties it, if readers allow. For idle times. */
void store_rest(Store *store);
