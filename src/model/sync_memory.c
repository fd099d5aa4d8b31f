#include "model/sync_memory.h"

#include "model/model_parts.h"
#include "model/writing/trim.h"
#include "store/ledger.h"
#include "store/sync_tables.h"

void sync_memory_clear(SyncMemory *memory)
{
    g_clear_pointer(&memory->notes, g_array_unref);
    g_clear_pointer(&memory->reports, g_array_unref);
}

bool sync_memory_read(Models *models, const char *model, SyncMemory *memory, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    Digest key = digest_of_text(model);
    *memory =
        (SyncMemory){sync_notes_list(db, &key), ledger_list(db, model_row_find(db, model).id)};
    return store_end(models->store, db, error);
}

bool sync_memory_standing(Models *models, const char *model, const Digest *digest,
                          Standing *standing, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    int64_t id = model_row_find(db, model).id;
    Digest key = digest_of_text(model);
    *standing = sync_forgotten_has(db, &key, digest) ? STANDING_FORGOTTEN : STANDING_NONE;
    if (ledger_find(db, id, digest, &(Report){0}))
        *standing = STANDING_REPORTED;
    return store_end(models->store, db, error);
}

typedef struct Tidying {
    const char *model;
    const GArray *keys;
    const GArray *notes;
    bool is_rationed;
} Tidying;

static void tidy(Batch *batch, void *data)
{
    const Tidying *tidying = data;
    GError *error = NULL;
    if (tidying->is_rationed && !batch_admit(batch, tidying->model, &error)) {
        db_abort(batch_db(batch), error);
        return;
    }
    Digest key = digest_of_text(tidying->model);
    for (guint i = 0; i < tidying->keys->len; i++)
        sync_notes_delete(batch_db(batch), &key, g_array_index(tidying->keys, int64_t, i));
    for (guint i = 0; i < tidying->notes->len; i++)
        sync_notes_save(batch_db(batch), &key, &g_array_index(tidying->notes, SyncNote, i));
    trim_reports(batch, tidying->model);
}

bool sync_memory_tidy(Models *models, const char *model, const GArray *keys, const GArray *notes,
                      bool is_rationed, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    ModelRow row = model_row_find(db, model);
    if (!store_end(models->store, db, error))
        return false;
    return (keys->len == 0 && notes->len == 0 && !trim_has_too_much_inferred(&row)) ||
           writer_run(models->writer, tidy, &(Tidying){model, keys, notes, is_rationed}, error);
}

typedef struct Record {
    const char *model;
    SyncRun run;
} Record;

static void record_run(Batch *batch, void *data)
{
    const Record *record = data;
    Digest key = digest_of_text(record->model);
    sync_runs_save(batch_db(batch), &key, record->run);
}

bool sync_memory_record_run(Models *models, const char *model, int64_t failures, GError **error)
{
    Record record = {model, {g_get_real_time() / G_USEC_PER_SEC, failures}};
    return writer_run(models->writer, record_run, &record, error);
}

bool sync_memory_latest_run(Models *models, SyncRun *run, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    *run = sync_runs_latest(db);
    return store_end(models->store, db, error);
}

void sync_memory_note(Batch *batch, const char *model, const SyncNote *note)
{
    Digest key = digest_of_text(model);
    sync_notes_save(batch_db(batch), &key, note);
}

void sync_memory_note_forgotten(Batch *batch, const char *model, const Digest *digest)
{
    Digest key = digest_of_text(model);
    if (!is_site_model(model))
        sync_forgotten_save(batch_db(batch), &key, digest);
}
