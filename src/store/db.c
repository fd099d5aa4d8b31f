#include "base/error.h"
#include "store/sql.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define STATEMENT_TEXT(name, text) (text),
static const char *const statement_texts[] = {STATEMENTS(STATEMENT_TEXT)};

struct Db {
    char *path;
    sqlite3 *handle;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    int64_t session;
    GError *error;
    int code; /* SQLite's, for `error` */
};

static void stick(Db *db, int code, const char *cause)
{
    if (db->error)
        return;
    db->code = code & 0xff;
    fail(&db->error, EX_TEMPFAIL, "database %s: %s", db->path, cause);
}

static bool check(Db *db, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    int system = errno; /* sqlite3_system_errno has nothing after a failed commit */
    int primary = code & 0xff;
    if (primary == SQLITE_CANTOPEN)
        system = sqlite3_system_errno(db->handle);
    const char *message = sqlite3_errmsg(db->handle);
    g_autofree char *cause = (primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN) && system != 0
                                 ? g_strdup_printf("%s (%s)", message, g_strerror(system))
                                 : g_strdup(message);
    bool is_full =
        primary == SQLITE_IOERR && (system == ENOSPC || system == EDQUOT || system == EFBIG);
    stick(db, is_full ? SQLITE_FULL : code, cause);
    return false;
}

Db *db_open(const char *path, bool writable)
{
    Db *db = g_new0(Db, 1);
    db->path = g_strdup(path);
    int flags = SQLITE_OPEN_NOMUTEX | (writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    /* Closing must not write: the file may have turned out to be foreign or damaged. */
    if (check(db, sqlite3_open_v2(path, &db->handle, flags, NULL)))
        check(db, sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL));
    return db;
}

Db *db_refused(const char *path, GError *cause)
{
    Db *db = g_new0(Db, 1);
    db->path = g_strdup(path);
    db_abort(db, cause);
    return db;
}

void db_close(Db *db)
{
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(db->statements[i]);
    sqlite3_close(db->handle);
    g_clear_error(&db->error);
    g_free(db->path);
    g_free(db);
}

sqlite3 *db_handle(Db *db)
{
    return db->handle;
}

void db_set_session(Db *db, int64_t session)
{
    db->session = session;
}

int64_t db_session(const Db *db)
{
    return db->session;
}

bool db_has_failed(const Db *db)
{
    return db->error != NULL;
}

void db_abort(Db *db, GError *error)
{
    if (db->error) {
        g_error_free(error);
        return;
    }
    db->error = error;
    db->code = SQLITE_ABORT;
}

void db_found_damage(Db *db, const char *what)
{
    g_autofree char *cause = g_strdup_printf("%s is damaged; run `hamsift verify`", what);
    stick(db, SQLITE_ABORT, cause);
}

int db_end(Db *db, GError **error)
{
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_reset(db->statements[i]);
    if (db->handle && !sqlite3_get_autocommit(db->handle)) {
        sql_run(db, SQL_COMMIT, SQL_NONE);
        if (db->error)
            sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    }
    if (!db->error)
        return SQLITE_OK;
    g_propagate_error(error, g_steal_pointer(&db->error));
    return db->code;
}

static int bind(sqlite3_stmt *query, int index, const SqlValue *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(query, index, value->integer);
    case SQLITE_TEXT:
        return sqlite3_bind_text(query, index, value->bytes, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(query, index, value->bytes, (uint64_t)value->integer,
                                   SQLITE_STATIC);
    }
}

sqlite3_stmt *sql_start(Db *db, Statement statement, const SqlValue *values)
{
    sqlite3_stmt **query = &db->statements[statement];
    if (!db->error && !*query)
        check(db, sqlite3_prepare_v3(db->handle, statement_texts[statement], -1,
                                     SQLITE_PREPARE_PERSISTENT, query, NULL));
    sqlite3_reset(*query);
    for (int i = 0; !db->error && values[i].type != 0; i++)
        check(db, bind(*query, i + 1, &values[i]));
    return *query;
}

bool sql_row(Db *db, sqlite3_stmt *query)
{
    if (db->error)
        return false;
    errno = 0;
    int code = sqlite3_step(query);
    return check(db, code) && code == SQLITE_ROW;
}

Digest sql_digest(sqlite3_stmt *query, int column)
{
    Digest digest = {0};
    const void *bytes = sqlite3_column_blob(query, column);
    if (sqlite3_column_bytes(query, column) == sizeof digest)
        memcpy(&digest, bytes, sizeof digest);
    return digest;
}

int64_t sql_integer(Db *db, sqlite3_stmt *query)
{
    int64_t value = sql_row(db, query) ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_reset(query);
    return value;
}

void sql_script(Db *db, const char *script)
{
    errno = 0;
    if (!db->error)
        check(db, sqlite3_exec(db->handle, script, NULL, NULL, NULL));
}

void db_try_write(Db *db)
{
    sql_run(db, SQL_WRITE_NOTHING, SQL_NONE);
}

int64_t db_take_bytes_written(Db *db)
{
    enum { PAGE_BYTES = 4096 };
    int pages = 0;
    sqlite3_db_status(db->handle, SQLITE_DBSTATUS_CACHE_WRITE, &pages, &(int){0}, true);
    return (int64_t)pages * PAGE_BYTES;
}

void db_check_integrity(Db *db, GPtrArray *problems)
{
    if (db->error)
        return;
    sqlite3_db_release_memory(db->handle); /* so that the file is checked, not cached pages */
    sqlite3_stmt *query = sql_query(db, SQL_INTEGRITY, SQL_NONE);
    while (sql_row(db, query)) {
        const char *line = (const char *)sqlite3_column_text(query, 0);
        if (g_strcmp0(line, "ok") != 0)
            g_ptr_array_add(problems, g_strdup_printf("the file is damaged: %s", line));
    }
}

void db_copy(Db *db, const char *path)
{
    Db *copy = db_open(path, true);
    unlink(path);
    sql_script(copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    if (!db->error && !copy->error) {
        sqlite3_backup *backup = sqlite3_backup_init(copy->handle, "main", db->handle, "main");
        int code = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy->handle);
        sqlite3_backup_finish(backup);
        if (code != SQLITE_DONE)
            stick(copy, code, sqlite3_errstr(code));
    }
    if (copy->error)
        db_abort(db, g_steal_pointer(&copy->error));
    db_close(copy);
}
