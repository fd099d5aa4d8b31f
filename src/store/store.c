#include "store/store.h"

#include "base/error.h"
#include "base/locking.h"
#include "store/db_file.h"
#include "store/schema.h"
#include "store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    /* How long to wait for another program's lock, or for readers to leave the log. */
    READ_PATIENCE_MS = 5,
    BRIEF_PATIENCE_MS = 200,
    WRITE_PATIENCE_MS = 2000,
    IDLE_READERS_MAX = 16,
    /* While readers overlap, SQLite cannot reuse the log, so it grows. Past this size the writer
     * waits for them and empties it. */
    LOG_SIZE_MAX = 32 * 1024 * 1024,
    CHECKPOINT_PAGES = 4096,
    ROOM_RESERVE = 1024 * 1024 * 1024,
};

struct Store {
    DbFile file;
    Db *writer; /* NULL while closed */
    int64_t session;
    int log_pages;     /* as of the last commit */
    bool is_in_memory; /* then `writer` is lent to readers too */

    GMutex mutex; /* guards the rest */
    GCond all_returned;
    GCond reopened;
    GQueue idle_readers;
    unsigned lent_readers;
    GError *why_closed; /* NULL while open */
    bool is_reopening;
    bool suspect; /* a failure that opening again may cure */
    bool damaged; /* nothing is written until another program has changed the file */
};

Store *store_new(const char *path)
{
    Store *store = g_new0(Store, 1);
    store->file = db_file_at(path);
    fail(&store->why_closed, EX_TEMPFAIL, "database %s: not open yet", path);
    return store;
}

Store *store_new_in_memory(void)
{
    Store *store = g_new(Store, 1);
    *store = (Store){.file.lock = -1, .writer = db_open(":memory:", true), .is_in_memory = true};
    schema_establish(store->writer, ":memory:");
    sql_script(store->writer, "PRAGMA secure_delete = OFF");
    return store;
}

static bool is_damaged(Store *store)
{
    HOLD(&store->mutex);
    return store->damaged;
}

static void empty_log(Store *store)
{
    sqlite3 *handle = db_handle(store->writer);
    sqlite3_busy_timeout(handle, BRIEF_PATIENCE_MS);
    /* Failure loses nothing: the log stays, and the next try moves it. */
    int code = sqlite3_wal_checkpoint_v2(handle, NULL, SQLITE_CHECKPOINT_FULL, NULL, NULL);
    /* Record our write before truncating, which may wait for readers. A change that another program
     * made during that wait would otherwise pass for ours. */
    db_file_note_write(&store->file);
    if (code == SQLITE_OK)
        sqlite3_wal_checkpoint_v2(handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(handle, WRITE_PATIENCE_MS);
}

static void close_connections(Store *store)
{
    for (Db *reader; (reader = g_queue_pop_head(&store->idle_readers));)
        db_close(reader);
    g_clear_pointer(&store->writer, db_close);
}

void store_free(Store *store)
{
    bool has_file = store->writer && !store->is_in_memory;
    if (has_file && db_file_was_replaced(&store->file))
        empty_log(store);
    else if (has_file && !store->damaged && !db_file_was_changed(&store->file))
        sqlite3_db_config(db_handle(store->writer), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    close_connections(store);
    db_file_clear(&store->file);
    g_clear_error(&store->why_closed);
    g_free(store);
}

static int note_log_pages(void *store, sqlite3 *handle G_GNUC_UNUSED,
                          const char *name G_GNUC_UNUSED, int pages)
{
    ((Store *)store)->log_pages = pages;
    return SQLITE_OK;
}

static bool open_writer(Store *store, GError **error)
{
    Db *db = store->writer = db_open(store->file.path, true);
    sqlite3_randomness(sizeof store->session, &store->session);
    db_set_session(db, store->session);
    sqlite3_busy_timeout(db_handle(db), BRIEF_PATIENCE_MS);
    schema_establish(db, store->file.path);
    /* The last statement reads, so that a new file has its log from now on. */
    sql_script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                   "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                   "PRAGMA cache_size = -4096;"
                   "PRAGMA user_version");
    sqlite3_wal_hook(db_handle(db), note_log_pages, store); /* in place of automatic checkpoints */
    sqlite3_busy_timeout(db_handle(db), WRITE_PATIENCE_MS);
    return db_end(db, error) == SQLITE_OK;
}

static char *snapshot_path(const Store *store)
{
    return g_strconcat(store->file.path, "-snapshot", NULL);
}

static bool open_file(Store *store, GError **error)
{
    GError *cause = NULL;
    if (db_file_claim(&store->file, &cause)) {
        g_autofree char *left_by_a_crash = snapshot_path(store);
        unlink(left_by_a_crash);
        if (!open_writer(store, &cause))
            close_connections(store);
    }
    db_file_watch(&store->file);
    HOLD(&store->mutex);
    g_clear_error(&store->why_closed);
    store->is_reopening = store->suspect = store->damaged = false;
    g_cond_broadcast(&store->reopened);
    if (!cause)
        return true;
    fail(&store->why_closed, EX_TEMPFAIL, "%s", cause->message);
    g_propagate_error(error, cause);
    return false;
}

static bool is_worth_reopening(Store *store)
{
    bool was_writable = sqlite3_db_readonly(db_handle(store->writer), "main") == 0;
    bool is_writable = access(store->file.path, W_OK) == 0;
    HOLD(&store->mutex);
    return is_writable != was_writable || (store->suspect && !store->damaged);
}

static int64_t brief_deadline(void)
{
    return g_get_monotonic_time() + BRIEF_PATIENCE_MS * G_TIME_SPAN_MILLISECOND;
}

/* Waits for the readers to finish, and keeps new ones out, so that the file can be reopened.
 * Returns false if they take too long. */
static bool withdraw(Store *store)
{
    HOLD(&store->mutex);
    int64_t deadline = brief_deadline();
    while (store->lent_readers > 0)
        if (!g_cond_wait_until(&store->all_returned, &store->mutex, deadline))
            return false;
    fail(&store->why_closed, EX_TEMPFAIL, "database %s: being opened again", store->file.path);
    return store->is_reopening = true;
}

static GError *changed_error(const Store *store)
{
    return g_error_new(HAMSIFT_ERROR, EX_TEMPFAIL, "database %s: another program has changed it",
                       store->file.path);
}

bool store_tend(Store *store, bool *reopened, GError **error)
{
    *reopened = false;
    if (store->is_in_memory)
        return true;
    if (store->writer) {
        bool replaced = db_file_was_replaced(&store->file);
        bool changed = replaced || db_file_was_changed(&store->file);
        if (!changed && !is_worth_reopening(store))
            return true;
        if (!withdraw(store)) {
            if (changed)
                g_propagate_error(error, changed_error(store));
            return !changed;
        }
        if (replaced)
            empty_log(store); /* into the file that it belongs to */
        close_connections(store);
        *reopened = true;
    }
    return open_file(store, error) && (*reopened = true);
}

Db *store_write(Store *store)
{
    if (is_damaged(store))
        db_abort(store->writer,
                 g_error_new(HAMSIFT_ERROR, EX_TEMPFAIL,
                             "database %s: the file is damaged, and is left untouched; restore a "
                             "backup",
                             store->file.path));
    sql_run(store->writer, SQL_BEGIN_WRITE, SQL_NONE);
    return store->writer;
}

void store_checkpoint(Store *store)
{
    bool is_due = store->log_pages >= CHECKPOINT_PAGES;
    store->log_pages = 0;
    if (!is_due || !store->writer || is_damaged(store) || db_file_was_changed(&store->file))
        return;
    sqlite3_wal_checkpoint(db_handle(store->writer), NULL);
    db_file_note_write(&store->file);
}

void store_rest(Store *store)
{
    if (store->writer && !store->is_in_memory && file_size(store->file.log_path) > 0 &&
        !is_damaged(store))
        empty_log(store);
}

static Db *open_reader(const Store *store)
{
    /* A new file must not be read through the old one's log. */
    if (db_file_was_replaced(&store->file))
        return db_refused(store->file.path, changed_error(store));
    Db *db = db_open(store->file.path, false);
    db_set_session(db, store->session);
    sqlite3_busy_timeout(db_handle(db), READ_PATIENCE_MS);
    sql_script(db, "PRAGMA cache_size = -512; PRAGMA temp_store = MEMORY");
    return db;
}

Db *store_read(Store *store, GError **error)
{
    if (store->is_in_memory) {
        store->lent_readers++;
        return store->writer;
    }
    g_mutex_lock(&store->mutex);
    int64_t deadline = store->is_reopening ? brief_deadline() : 0;
    while (store->is_reopening && g_cond_wait_until(&store->reopened, &store->mutex, deadline))
        continue;
    if (store->why_closed) {
        g_propagate_error(error, g_error_copy(store->why_closed));
        g_mutex_unlock(&store->mutex);
        return NULL;
    }
    Db *db = g_queue_pop_head(&store->idle_readers);
    store->lent_readers++;
    g_mutex_unlock(&store->mutex);
    if (!db)
        db = open_reader(store);
    sql_run(db, SQL_BEGIN_READ, SQL_NONE);
    return db;
}

static void note_result(Store *store, int code)
{
    HOLD(&store->mutex);
    store->damaged |= code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    store->suspect |=
        code == SQLITE_IOERR || (code == SQLITE_READONLY && access(store->file.path, W_OK) == 0);
}

static void return_reader(Store *store, Db *db, bool is_sound)
{
    HOLD(&store->mutex);
    if (is_sound && store->idle_readers.length < IDLE_READERS_MAX)
        g_queue_push_head(&store->idle_readers, db);
    else
        db_close(db);
    if (--store->lent_readers == 0)
        g_cond_signal(&store->all_returned);
}

static bool end_in_memory(Store *store, GError **error)
{
    bool is_read = store->lent_readers > 0;
    store->lent_readers -= is_read;
    return (is_read && !db_has_failed(store->writer)) || db_end(store->writer, error) == SQLITE_OK;
}

bool store_end(Store *store, Db *db, GError **error)
{
    if (store->is_in_memory)
        return end_in_memory(store, error);
    if (db == store->writer && db_file_was_changed(&store->file))
        db_abort(db, changed_error(store));
    int code = db_end(db, error);
    if (code != SQLITE_OK)
        note_result(store, code);
    if (db != store->writer)
        return_reader(store, db, code == SQLITE_OK);
    else if (code == SQLITE_FULL ||
             (code == SQLITE_OK && file_size(store->file.log_path) > LOG_SIZE_MAX))
        empty_log(store);
    return code == SQLITE_OK;
}

int store_backup(Store *store, GError **error)
{
    static GMutex one_at_a_time; /* all backups use the same temporary name */
    HOLD(&one_at_a_time);
    Db *db = store_read(store, error);
    if (!db)
        return -1;
    g_autofree char *path = snapshot_path(store);
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        db_abort(db, g_error_new(HAMSIFT_ERROR, EX_TEMPFAIL, "%s: %s", path, g_strerror(errno)));
    else
        db_copy(db, path);
    if (store_end(store, db, error))
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

int64_t store_size(const Store *store)
{
    return file_size(store->file.path) + file_size(store->file.log_path);
}

bool store_is_short_of_room(const Store *store)
{
    struct statvfs disk;
    return statvfs(store->file.path, &disk) == 0 && disk.f_bavail < disk.f_blocks / 20 &&
           disk.f_bavail * disk.f_frsize < ROOM_RESERVE;
}
