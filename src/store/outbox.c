#include "store/outbox.h"

#include "store/membership.h"
#include "store/model_row.h"
#include "store/sql.h"

#include <string.h>

static void clear_change(void *data)
{
    Change *change = data;
    g_free(change->model);
    g_free(change->tokens);
}

GArray *changes_new(void)
{
    GArray *changes = g_array_new(FALSE, TRUE, sizeof(Change));
    g_array_set_clear_func(changes, clear_change);
    return changes;
}

Digest outbox_model_key(const char *model)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)model, -1);
    Digest halves[2];
    gsize size = sizeof halves;
    g_checksum_get_digest(checksum, (guint8 *)halves, &size);
    return halves[0];
}

char *outbox_find_model(Db *db, const Digest *model_key)
{
    sqlite3_stmt *query = sql_query(db, SQL_MODEL_NAMES, SQL_NONE);
    while (sql_row(db, query)) {
        const char *name = (const char *)sqlite3_column_text(query, 0);
        Digest key = outbox_model_key(name ? name : SITE_MODEL);
        if (memcmp(&key, model_key, sizeof key) == 0)
            return g_strdup(name);
    }
    return NULL;
}

/* Without `digest`, the change is on the whole model, and is stored under an empty one. */
static void note(Db *db, ChangeKind kind, const char *model, const Digest *digest, int64_t report)
{
    if (!membership_read(db).is_enrolled)
        return;
    Digest key = outbox_model_key(model);
    Digest highest;
    memset(&highest, 0xff, sizeof highest);
    const Digest *last = digest ? digest : &highest;
    SqlValue model_key = SQL_BLOB(&key, sizeof key);
    SqlValue from = SQL_BLOB(last, digest ? sizeof *last : 0);
    SqlValue to = SQL_BLOB(last, sizeof *last);
    SqlValue origin = SQL_INT(db_session(db));
    /* A backup may hold an earlier session's change, and must find it published. */
    sql_run(db, SQL_OUTBOX_VOID, model_key, from, to, origin);
    sql_run(db, SQL_OUTBOX_DROP, model_key, from, to);
    sql_run(db, SQL_OUTBOX_INSERT, SQL_INT(kind), origin, model_key, from, SQL_INT(report),
            SQL_INT(g_get_real_time()));
}

void outbox_note_report(Db *db, const char *model, const Report *report)
{
    note(db, CHANGE_REPORT, model, &report->digest, report->id);
}

void outbox_note_forget(Db *db, const char *model, const Digest *digest)
{
    note(db, CHANGE_FORGET, model, digest, 0);
}

void outbox_note_reset(Db *db, const char *model)
{
    note(db, CHANGE_RESET, model, NULL, 0);
}

void outbox_note_ledger(Db *db, int64_t time)
{
    sql_run(db, SQL_OUTBOX_DROP_KIND, SQL_INT(CHANGE_CHECK));
    g_autoptr(GArray) models = model_row_list(db);
    for (guint i = 0; i < models->len; i++) {
        const NamedModelRow *model = &g_array_index(models, NamedModelRow, i);
        Digest key = outbox_model_key(model->name);
        sql_run(db, SQL_OUTBOX_INSERT_MODEL, SQL_INT(time), SQL_INT(CHANGE_OFFER),
                SQL_INT(CHANGE_CHECK), SQL_INT(db_session(db)), SQL_BLOB(&key, sizeof key),
                SQL_INT(model->row.id));
    }
}

bool outbox_covers(Db *db, const Digest *model_key, const Digest *digest)
{
    return sql_integer(db, sql_query(db, SQL_OUTBOX_COVERS, SQL_BLOB(model_key, sizeof(Digest)),
                                     SQL_BLOB(digest, sizeof(Digest))));
}

int64_t outbox_size(Db *db)
{
    return sql_integer(db, sql_query(db, SQL_OUTBOX_SIZE, SQL_NONE));
}

int64_t outbox_last_number(Db *db)
{
    return sql_integer(db, sql_query(db, SQL_OUTBOX_LAST, SQL_NONE));
}

static Digest column_digest(sqlite3_stmt *query, int column)
{
    Digest digest = {0};
    const void *bytes = sqlite3_column_blob(query, column);
    if (sqlite3_column_bytes(query, column) == sizeof digest)
        memcpy(&digest, bytes, sizeof digest);
    return digest;
}

/* In the order of SQL_OUTBOX_READ. */
static Change read_change(Db *db, sqlite3_stmt *query)
{
    Change change = {
        .number = sqlite3_column_int64(query, 0),
        .kind = (ChangeKind)sqlite3_column_int(query, 1),
        .origin = sqlite3_column_int64(query, 2),
        .model_key = column_digest(query, 3),
        .report = {.digest = column_digest(query, 4), .reported = sqlite3_column_int64(query, 5)},
        .model = g_strdup((const char *)sqlite3_column_text(query, 6)),
    };
    if ((unsigned)change.kind > CHANGE_CHECK)
        db_found_damage(db, "the outbox");
    if (change.kind != CHANGE_REPORT && change.kind != CHANGE_OFFER)
        return change;
    Digest digest = change.report.digest;
    if (ledger_find(db, sqlite3_column_int64(query, 7), &digest, &change.report))
        change.tokens = ledger_find_tokens(db, &change.report);
    if (!change.tokens || !change.model)
        change.kind = CHANGE_VOID; /* a damaged report must not hold up the others */
    return change;
}

GArray *outbox_read(Db *db, size_t max_count, size_t max_bytes)
{
    GArray *changes = changes_new();
    sqlite3_stmt *query = sql_query(db, SQL_OUTBOX_READ, SQL_INT(max_count));
    for (size_t bytes = 0; bytes < max_bytes && sql_row(db, query);) {
        Change change = read_change(db, query);
        bytes += change.tokens ? tokens_packed_size(change.tokens) : 0;
        g_array_append_val(changes, change);
    }
    return changes;
}

bool outbox_remove(Db *db, const Change *change)
{
    sqlite3_stmt *query =
        sql_query(db, SQL_OUTBOX_REMOVE, SQL_INT(change->number), SQL_INT(change->origin));
    return sql_integer(db, query);
}
