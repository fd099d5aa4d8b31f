#include "store/outbox.h"

#include "store/erasure_table.h"
#include "store/fact_table.h"
#include "store/membership.h"
#include "store/model_row.h"
#include "store/sql.h"

#include <string.h>

static void clear_change(void *data)
{
    Change *change = data;
    g_free(change->model);
    g_free(change->tokens);
    fact_clear(&change->fact);
}

GArray *changes_new(void)
{
    GArray *changes = g_array_new(FALSE, TRUE, sizeof(Change));
    g_array_set_clear_func(changes, clear_change);
    return changes;
}

/* A change that takes the place of a waiting forget must do that forget's work. The cluster still
 * has the forgotten report, and would keep it in preference to an inferred one. */
static ChangeKind in_place_of(ChangeKind waiting, ChangeKind kind)
{
    if (kind == CHANGE_FORGET_UNSEEN && (waiting == CHANGE_FORGET || waiting == CHANGE_RETRACT))
        return CHANGE_FORGET;
    if (waiting != CHANGE_FORGET && waiting != CHANGE_FORGET_UNSEEN && waiting != CHANGE_REPLACE)
        return kind;
    return kind == CHANGE_REPORT ? CHANGE_REPLACE : kind == CHANGE_RETRACT ? CHANGE_FORGET : kind;
}

/* A change to the whole model is stored under an empty digest. */
void outbox_note(Db *db, ChangeKind kind, const char *model, const Digest *digest)
{
    if (!membership_read(db).is_enrolled)
        return;
    Digest key = digest_of_text(model);
    Digest highest;
    memset(&highest, 0xff, sizeof highest);
    const Digest *last = digest ? digest : &highest;
    SqlValue model_key = SQL_BLOB(&key, sizeof key);
    SqlValue from = SQL_BLOB(last, digest ? sizeof *last : 0);
    SqlValue to = SQL_BLOB(last, sizeof *last);
    SqlValue origin = SQL_INT(db_session(db));
    kind = in_place_of((ChangeKind)sql_integer(db, sql_query(db, SQL_OUTBOX_KIND, model_key, from)),
                       kind);
    /* A backup may hold the change that this one replaces. If that is from an earlier session, a
     * void takes its place, so that the cluster counts its number as published. Otherwise a host
     * restored from the backup would publish the old change as new. */
    sql_run(db, SQL_OUTBOX_VOID, model_key, from, to, origin);
    sql_run(db, SQL_OUTBOX_DROP, model_key, from, to);
    sql_run(db, SQL_OUTBOX_INSERT, SQL_INT(kind), origin, model_key, from,
            SQL_INT(g_get_real_time()));
}

void outbox_note_ledger(Db *db, int64_t time)
{
    sql_run(db, SQL_OUTBOX_DROP_KIND, SQL_INT(CHANGE_CHECK));
    g_autoptr(GArray) models = model_row_list(db);
    for (guint i = 0; i < models->len; i++) {
        const NamedModelRow *model = &g_array_index(models, NamedModelRow, i);
        Digest key = digest_of_text(model->name);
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

/* In the order of SQL_OUTBOX_READ. */
static Change read_change(Db *db, sqlite3_stmt *query)
{
    Change change = {
        .number = sqlite3_column_int64(query, 0),
        .kind = (ChangeKind)sqlite3_column_int(query, 1),
        .origin = sqlite3_column_int64(query, 2),
        .model_key = sql_digest(query, 3),
        .report = {.digest = sql_digest(query, 4), .reported = sqlite3_column_int64(query, 5)},
        .model = g_strdup((const char *)sqlite3_column_text(query, 6)),
    };
    if ((unsigned)change.kind >= CHANGE_KINDS)
        db_found_damage(db, "the outbox");
    if (!change_carries_content(&change))
        return change;
    Digest digest = change.report.digest;
    if (change.kind == CHANGE_OFFER)
        change.erased = erasure_table_time(db, &change.model_key, &digest);
    int64_t model = sqlite3_column_int64(query, 7);
    if (ledger_find(db, model, &digest, &change.report))
        change.tokens = ledger_find_tokens(db, &change.report);
    else if ((change.fact = fact_table_find(db, model, &digest)).kind != FACT_NONE)
        change.report.reported = change.fact.time;
    if (!change.tokens && change.fact.kind == FACT_NONE)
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
