#include "store/sync_tables.h"

#include "store/sql.h"

/* Half a digest is enough to tell users apart, and there is one in every row. */
#define SQL_MODEL(digest) SQL_BLOB(digest, sizeof(Digest) / 2)

GArray *sync_notes_list(Db *db, const Digest *model)
{
    GArray *notes = g_array_new(FALSE, FALSE, sizeof(SyncNote));
    sqlite3_stmt *query = sql_query(db, SQL_SYNC_NOTE_LIST, SQL_MODEL(model));
    while (sql_row(db, query)) {
        SyncNote note = {sqlite3_column_int64(query, 0),
                         .role = (FolderRole)sqlite3_column_int(query, 2),
                         .situation = sqlite3_column_int(query, 3)};
        const void *digest = sqlite3_column_blob(query, 1);
        /* The message of a damaged note is simply opened again. */
        if (sqlite3_column_bytes(query, 1) == sizeof(Digest)) {
            memcpy(&note.digest, digest, sizeof(Digest));
            g_array_append_val(notes, note);
        }
    }
    return notes;
}

/* Counting a model's rows takes far longer than saving one, so it is done after one in 256. */
static void trim_now_and_then(Db *db, Statement trim, const Digest *model)
{
    if (g_random_int_range(0, 256) == 0)
        sql_run(db, trim, SQL_MODEL(model), SQL_INT(SIGHTINGS_MAX));
}

void sync_notes_save(Db *db, const Digest *model, const SyncNote *note)
{
    sql_run(db, SQL_SYNC_NOTE_SAVE, SQL_MODEL(model), SQL_INT(note->key),
            SQL_BLOB(&note->digest, sizeof(Digest)), SQL_INT(note->role), SQL_INT(note->situation));
    trim_now_and_then(db, SQL_SYNC_NOTES_TRIM, model); /* for a client that asks for no plan */
}

void sync_notes_delete(Db *db, const Digest *model, int64_t key)
{
    sql_run(db, SQL_SYNC_NOTE_DELETE, SQL_MODEL(model), SQL_INT(key));
}

void sync_forgotten_save(Db *db, const Digest *model, const Digest *message)
{
    sql_run(db, SQL_FORGOTTEN_SAVE, SQL_MODEL(model), SQL_BLOB(message, sizeof *message),
            SQL_INT(g_get_real_time()));
    trim_now_and_then(db, SQL_FORGOTTEN_TRIM, model);
}

bool sync_forgotten_has(Db *db, const Digest *model, const Digest *message)
{
    return sql_integer(db, sql_query(db, SQL_FORGOTTEN_FIND, SQL_MODEL(model),
                                     SQL_BLOB(message, sizeof *message))) != 0;
}

void sync_runs_save(Db *db, const Digest *model, SyncRun run)
{
    sql_run(db, SQL_SYNC_RUN_SAVE, SQL_MODEL(model), SQL_INT(run.time), SQL_INT(run.failures));
}

SyncRun sync_runs_latest(Db *db)
{
    SyncRun run = {0};
    sqlite3_stmt *query = sql_query(db, SQL_SYNC_RUN_LATEST, SQL_NONE);
    while (sql_row(db, query))
        run = (SyncRun){sqlite3_column_int64(query, 0), sqlite3_column_int64(query, 1)};
    return run;
}

void sync_tables_erase(Db *db, const Digest *model)
{
    sql_run(db, SQL_SYNC_NOTES_DELETE, SQL_MODEL(model));
    sql_run(db, SQL_FORGOTTEN_DELETE, SQL_MODEL(model));
    sql_run(db, SQL_SYNC_RUN_DELETE, SQL_MODEL(model));
}
