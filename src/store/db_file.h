/* The database's files. This locks them against a second daemon, and notices when another program
 * moves or overwrites them or makes them read-only. SQLite would not notice, and would go on using
 * them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct DbFile {
    char *path;
    char *log_path;

    /* Private. */
    int lock; /* the file, under flock; or -1 */
    ino_t log_inode;
    struct stat seen;
    struct stat seen_log;
} DbFile;

DbFile db_file_at(const char *path);

/* Closing any descriptor of the file drops SQLite's locks on it. So db_file_clear and db_file_claim
 * must not be called while a connection is open. */
void db_file_clear(DbFile *file);

/* Locks whichever file is now at `path`, creating it if there is none, so that SQLite can open it.
 * Fails with EX_UNAVAILABLE if another daemon has the lock. After any other failure the lock is
 * kept. */
bool db_file_claim(DbFile *file, GError **error);

/* These record the state of the files, so that later changes can be told from our own. Call the
 * first after each attempt to open the database, and the second after each write. */
void db_file_watch(DbFile *file);
void db_file_note_write(DbFile *file);

/* Whether the file or its write-ahead log has been deleted or replaced by another file. */
bool db_file_was_replaced(const DbFile *file);

/* Whether another program has changed the file's contents or permissions. */
bool db_file_was_changed(const DbFile *file);

/* In bytes; 0 if there is no such file. */
int64_t file_size(const char *path);
