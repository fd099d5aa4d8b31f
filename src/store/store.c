#include "store/store.h"

#include "base/error.h"
#include "base/hold.h"
#include "store/schema.h"
#include "store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    /* How long to wait for another program's lock, or for readers to leave the log. */
    READ_PATIENCE_MS = 5,
    BRIEF_PATIENCE_MS = 200,
    WRITE_PATIENCE_MS = 2000,
    IDLE_READERS_MAX = 16,
    /* Readers that overlap keep the log from starting over. Past this size the writer waits. */
    LOG_SIZE_MAX = 32 * 1024 * 1024,
    ROOM_RESERVE = 1024 * 1024 * 1024,
};

struct Store {
    char *path;
    char *log_path;
    int lock;   /* the file, under flock; or -1 */
    Db *writer; /* NULL while closed */
    int64_t session;

    GMutex mutex; /* guards the rest */
    GCond all_returned;
    GQueue idle_readers;
    unsigned lent_readers;
    GError *why_closed; /* NULL while open */
    bool suspect;       /* a failure that opening again may cure */
};

Store *store_new(const char *path)
{
    Store *store = g_new0(Store, 1);
    store->path = g_canonicalize_filename(path, NULL);
    store->log_path = g_strconcat(store->path, "-wal", NULL);
    store->lock = -1;
    fail(&store->why_closed, EX_TEMPFAIL, "database %s: not open yet", path);
    return store;
}

static int64_t file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static void empty_log(Store *store)
{
    sqlite3 *handle = db_handle(store->writer);
    sqlite3_busy_timeout(handle, BRIEF_PATIENCE_MS);
    /* Failure loses nothing: the log stays, and the next try moves it. */
    sqlite3_wal_checkpoint_v2(handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(handle, WRITE_PATIENCE_MS);
}

/* Closing any descriptor of the file drops SQLite's locks on it, so `lock` goes last. */
static void close_file(Store *store)
{
    for (Db *reader; (reader = g_queue_pop_head(&store->idle_readers));)
        db_close(reader);
    g_clear_pointer(&store->writer, db_close);
    if (store->lock >= 0)
        close(store->lock);
    store->lock = -1;
}

void store_free(Store *store)
{
    if (store->writer && !store->suspect)
        sqlite3_db_config(db_handle(store->writer), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    close_file(store);
    g_clear_error(&store->why_closed);
    g_free(store->path);
    g_free(store->log_path);
    g_free(store);
}

static bool lock_file(Store *store, GError **error)
{
    store->lock = open(store->path, O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (store->lock < 0)
        return fail(error, EX_TEMPFAIL, "database %s: %s", store->path, g_strerror(errno));
    if (flock(store->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, EX_UNAVAILABLE, "database %s: in use by another hamsiftd", store->path);
    return true;
}

static bool open_file(Store *store, GError **error)
{
    if (!lock_file(store, error))
        return false;
    Db *db = store->writer = db_open(store->path, true);
    sqlite3_randomness(sizeof store->session, &store->session);
    db_set_session(db, store->session);
    sqlite3_busy_timeout(db_handle(db), BRIEF_PATIENCE_MS);
    schema_establish(db, store->path);
    sql_script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                   "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                   "PRAGMA cache_size = -4096; PRAGMA wal_autocheckpoint = 512");
    sqlite3_busy_timeout(db_handle(db), WRITE_PATIENCE_MS);
    return db_end(db, error) == SQLITE_OK;
}

static bool was_replaced(const Store *store)
{
    struct stat opened;
    struct stat named;
    if (stat(store->path, &named) != 0)
        return errno == ENOENT;
    return fstat(store->lock, &opened) == 0 &&
           (opened.st_ino != named.st_ino || opened.st_dev != named.st_dev);
}

static bool became_writable(Store *store)
{
    return sqlite3_db_readonly(db_handle(store->writer), "main") == 1 &&
           access(store->path, W_OK) == 0;
}

/* Turns readers away, unless one stays too long: scanning must not stop for that long. */
static bool withdraw(Store *store)
{
    HOLD(&store->mutex);
    int64_t deadline = g_get_monotonic_time() + BRIEF_PATIENCE_MS * G_TIME_SPAN_MILLISECOND;
    while (store->lent_readers > 0)
        if (!g_cond_wait_until(&store->all_returned, &store->mutex, deadline))
            return false;
    fail(&store->why_closed, EX_TEMPFAIL, "database %s: being opened again", store->path);
    return true;
}

/* SQLite gives the log and its index the mode of a read-only database, and leaves them so. */
static void make_side_files_writable(const Store *store)
{
    g_autofree char *index_path = g_strconcat(store->path, "-shm", NULL);
    const char *paths[] = {store->log_path, index_path};
    struct stat status;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (stat(paths[i], &status) == 0 && !(status.st_mode & S_IWUSR))
            chmod(paths[i], status.st_mode | S_IWUSR);
}

bool store_tend(Store *store, bool *reopened, GError **error)
{
    *reopened = false;
    if (store->writer) {
        g_mutex_lock(&store->mutex);
        bool suspect = store->suspect;
        g_mutex_unlock(&store->mutex);
        bool replaced = was_replaced(store);
        if (!replaced && !suspect && !became_writable(store))
            return true;
        if (!withdraw(store))
            return !replaced || fail(error, EX_TEMPFAIL, "database %s: was replaced", store->path);
        if (replaced)
            empty_log(store); /* or it would be applied to the new file */
        close_file(store);
        *reopened = true;
    }
    make_side_files_writable(store);
    GError *cause = NULL;
    if (!open_file(store, &cause))
        close_file(store);
    HOLD(&store->mutex);
    g_clear_error(&store->why_closed);
    store->suspect = false;
    if (!cause)
        return *reopened = true;
    fail(&store->why_closed, EX_TEMPFAIL, "%s", cause->message);
    g_propagate_error(error, cause);
    return false;
}

Db *store_write(Store *store)
{
    sql_run(store->writer, SQL_BEGIN_WRITE, SQL_NONE);
    return store->writer;
}

void store_rest(Store *store)
{
    if (store->writer && file_size(store->log_path) > 0)
        empty_log(store);
}

Db *store_read(Store *store, GError **error)
{
    g_mutex_lock(&store->mutex);
    if (store->why_closed) {
        g_propagate_error(error, g_error_copy(store->why_closed));
        g_mutex_unlock(&store->mutex);
        return NULL;
    }
    Db *db = g_queue_pop_head(&store->idle_readers);
    store->lent_readers++;
    g_mutex_unlock(&store->mutex);
    if (!db) {
        db = db_open(store->path, false);
        db_set_session(db, store->session);
        sqlite3_busy_timeout(db_handle(db), READ_PATIENCE_MS);
        sql_script(db, "PRAGMA cache_size = -512; PRAGMA temp_store = MEMORY");
    }
    sql_run(db, SQL_BEGIN_READ, SQL_NONE);
    return db;
}

static bool may_be_cured_by_reopening(const Store *store, int code)
{
    return code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_IOERR ||
           (code == SQLITE_READONLY && access(store->path, W_OK) == 0);
}

bool store_end(Store *store, Db *db, GError **error)
{
    int code = db_end(db, error);
    bool is_reader = db != store->writer;
    if (!is_reader && (code == SQLITE_FULL || file_size(store->log_path) > LOG_SIZE_MAX))
        empty_log(store);
    HOLD(&store->mutex);
    store->suspect |= may_be_cured_by_reopening(store, code);
    if (is_reader) {
        if (code == SQLITE_OK && store->idle_readers.length < IDLE_READERS_MAX)
            g_queue_push_head(&store->idle_readers, db);
        else
            db_close(db);
        if (--store->lent_readers == 0)
            g_cond_signal(&store->all_returned);
    }
    return code == SQLITE_OK;
}

int store_snapshot(Store *store, GError **error)
{
    static GMutex one_at_a_time; /* so that one name serves, and a crash leaves one file at most */
    HOLD(&one_at_a_time);
    Db *db = store_read(store, error);
    if (!db)
        return -1;
    g_autofree char *path = g_strconcat(store->path, "-snapshot", NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        db_abort(db, g_error_new(HAMSIFT_ERROR, EX_TEMPFAIL, "%s: %s", path, g_strerror(errno)));
    else
        db_copy(db, path);
    unlink(path);
    if (store_end(store, db, error))
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

int64_t store_size(const Store *store)
{
    return file_size(store->path) + file_size(store->log_path);
}

bool store_is_short_of_room(const Store *store)
{
    struct statvfs disk;
    return statvfs(store->path, &disk) == 0 && disk.f_bavail < disk.f_blocks / 20 &&
           disk.f_bavail * disk.f_frsize < ROOM_RESERVE;
}
