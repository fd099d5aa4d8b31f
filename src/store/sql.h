/* Connections and statements. Private to this folder. */
#pragma once

#include "base/report.h"
#include "store/db.h"
#include "store/statements.h"

#include <sqlite3.h>
#include <stdint.h>

/* Never NULL: a failure to open is remembered like any other; see db.h. */
Db *db_open(const char *path, bool writable);

/* A connection that was never opened, and has failed with `cause`, which it takes. */
Db *db_refused(const char *path, GError *cause);

void db_close(Db *db);
sqlite3 *db_handle(Db *db);
void db_set_session(Db *db, int64_t session);

/* Commits, or rolls back after a failure, and makes `db` fit for the next transaction. Returns
 * SQLite's primary result code. */
int db_end(Db *db, GError **error);

/* Fails the transaction because stored data breaks the format. */
void db_found_damage(Db *db, const char *what);

typedef struct SqlValue {
    int type;
    int64_t integer; /* or the size of `bytes` */
    const void *bytes;
} SqlValue;

// clang-format off
#define SQL_INT(value) {.type = SQLITE_INTEGER, .integer = (int64_t)(value)}
#define SQL_TEXT(text) {.type = SQLITE_TEXT, .bytes = (text)}
#define SQL_BLOB(start, size) {.type = SQLITE_BLOB, .bytes = (start), .integer = (int64_t)(size)}
#define SQL_NONE {0}
// clang-format on

/* Starts a statement, given as its name and its values (or SQL_NONE). Read it with sql_row. */
#define sql_query(db, statement, ...) sql_start(db, statement, (const SqlValue[]){__VA_ARGS__, {0}})
sqlite3_stmt *sql_start(Db *db, Statement statement, const SqlValue *values);

/* Steps to the next row. False at the end, or after a failure. */
bool sql_row(Db *db, sqlite3_stmt *query);

/* Runs a statement that returns no rows. */
#define sql_run(db, statement, ...) (void)sql_row(db, sql_query(db, statement, __VA_ARGS__))

/* All zero unless the column holds a digest. */
Digest sql_digest(sqlite3_stmt *query, int column);

/* The first column of a statement's first row, or 0. */
int64_t sql_integer(Db *db, sqlite3_stmt *query);

/* Runs statements that are not worth keeping prepared. */
void sql_script(Db *db, const char *script);
