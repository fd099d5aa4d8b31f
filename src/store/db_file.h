/* The database as files: holds it against a second daemon, and sees what other programs do to it.
 * SQLite does not: it goes on using a file that was moved, overwritten or made read-only. */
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

/* Closing any descriptor of the file drops SQLite's locks on it, so these two must not be called
 * while a connection is open. */
void db_file_clear(DbFile *file);

/* Makes the file that now has the name ready to be opened, creating it if there is none. Fails with
 * EX_UNAVAILABLE if another daemon has it. After any other failure it is still held. */
bool db_file_claim(DbFile *file, GError **error);

/* Takes the files as they are after an attempt to open them, or after a write of our own. */
void db_file_watch(DbFile *file);
void db_file_note_write(DbFile *file);

/* Whether the name of the file, or of its log, now means another or none. */
bool db_file_was_replaced(const DbFile *file);

/* Whether another program has changed the file's contents or permissions. */
bool db_file_was_changed(const DbFile *file);

/* In bytes; 0 if there is no such file. */
int64_t file_size(const char *path);
