#include "store/db_file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define SQLITE_MAGIC "SQLite format 3"

DbFile db_file_at(const char *path)
{
    /* SQLite follows a link, and keeps the log beside its target. */
    char *real = realpath(path, NULL);
    DbFile file = {g_canonicalize_filename(real ? real : path, NULL), .lock = -1};
    file.log_path = g_strconcat(file.path, "-wal", NULL);
    free(real);
    return file;
}

static void release(DbFile *file)
{
    if (file->lock >= 0)
        close(file->lock);
    file->lock = -1;
}

void db_file_clear(DbFile *file)
{
    release(file);
    g_free(file->path);
    g_free(file->log_path);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

int64_t file_size(const char *path)
{
    return status_of(path).st_size;
}

static bool is_as_seen(const char *path, const struct stat *seen)
{
    struct stat now = status_of(path);
    return now.st_ino == seen->st_ino && now.st_size == seen->st_size &&
           now.st_ctim.tv_sec == seen->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == seen->st_ctim.tv_nsec;
}

static bool holds_another(const DbFile *file)
{
    struct stat held;
    struct stat named;
    if (stat(file->path, &named) != 0)
        return errno == ENOENT;
    return fstat(file->lock, &held) == 0 &&
           (held.st_ino != named.st_ino || held.st_dev != named.st_dev);
}

/* SQLite would apply the old file's log to the new one, and ruin it. */
static void set_log_aside(const DbFile *file)
{
    g_autofree char *aside = g_strconcat(file->log_path, ".orphan", NULL);
    if (file->seen_log.st_size > 0 && is_as_seen(file->log_path, &file->seen_log) &&
        rename(file->log_path, aside) == 0)
        g_warning("the log of the database that was replaced is now %s", aside);
}

/* SQLite gives the log and its index the mode of a read-only database, and leaves them so. */
static void make_side_files_writable(const DbFile *file)
{
    g_autofree char *index_path = g_strconcat(file->path, "-shm", NULL);
    const char *paths[] = {file->log_path, index_path};
    struct stat status;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (stat(paths[i], &status) == 0 && !(status.st_mode & S_IWUSR))
            chmod(paths[i], status.st_mode | S_IWUSR);
}

/* SQLite's own check is not enough: it would overwrite a foreign file of one byte, or one that has
 * a log beside it. */
static bool is_empty_or_sqlite(const DbFile *file)
{
    char magic[sizeof SQLITE_MAGIC] = "";
    return pread(file->lock, magic, sizeof magic, 0) <= 0 ||
           memcmp(magic, SQLITE_MAGIC, sizeof magic) == 0;
}

bool db_file_claim(DbFile *file, GError **error)
{
    if (file->lock >= 0 && holds_another(file)) {
        set_log_aside(file);
        release(file);
    }
    if (file->lock < 0)
        file->lock = open(file->path, O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file->lock < 0)
        return fail(error, EX_TEMPFAIL, "database %s: %s", file->path, g_strerror(errno));
    if (flock(file->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        release(file);
        return fail(error, EX_UNAVAILABLE, "database %s: in use by another hamsiftd", file->path);
    }
    if (!is_empty_or_sqlite(file))
        return fail(error, EX_TEMPFAIL, "%s is damaged or not a database, and is left untouched",
                    file->path);
    make_side_files_writable(file);
    return true;
}

void db_file_watch(DbFile *file)
{
    file->log_inode = status_of(file->log_path).st_ino;
    db_file_note_write(file);
}

void db_file_note_write(DbFile *file)
{
    struct stat log = status_of(file->log_path);
    file->seen = status_of(file->path);
    file->seen_log = log.st_ino == file->log_inode ? log : (struct stat){0};
}

bool db_file_was_replaced(const DbFile *file)
{
    return holds_another(file) || status_of(file->log_path).st_ino != file->log_inode;
}

bool db_file_was_changed(const DbFile *file)
{
    return !is_as_seen(file->path, &file->seen);
}
