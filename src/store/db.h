/* A transaction, lent by store.h. One thread at a time.
 *
 * The first failure is remembered. Later calls then do nothing and find nothing, and ending the
 * transaction rolls it back and returns that error. So the functions that take a `Db` take no
 * `GError`. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Db Db;

bool db_has_failed(const Db *db);

/* The session: a random number that is new each time that the file is opened. A cluster tells
 * outboxes apart by it, because a file that is opened again may be a backup whose numbers were used
 * before. */
int64_t db_session(const Db *db);

/* Fails the transaction for a cause outside it. Takes `error`. */
void db_abort(Db *db, GError *error);

/* Adds a line to `problems` for each fault that SQLite finds in the file. */
void db_check_integrity(Db *db, GPtrArray *problems);

/* Fails a write transaction if the file is read-only, and changes nothing. */
void db_try_write(Db *db);

/* How many bytes of pages the connection has written since the last call. */
int64_t db_take_bytes_written(Db *db);

/* Writes a consistent copy of the database into the empty file `path`, which the caller must have
 * open: its name is removed first, so that a crash leaves no data behind. */
void db_copy(Db *db, const char *path);
