#include "store/erasure_table.h"

#include "store/sql.h"

static SqlValue digest_value(const Change *change)
{
    return (SqlValue)SQL_BLOB(&change->report.digest, change_digest_size(change));
}

void erasure_table_note(Db *db, const Change *erasure, int64_t number, int64_t time)
{
    SqlValue model_key = SQL_BLOB(&erasure->model_key, sizeof(Digest));
    if (erasure->kind == CHANGE_RESET)
        sql_run(db, SQL_ERASURES_DROP, model_key, SQL_INT(time));
    Source source = erasure->kind == CHANGE_RETRACT ? SOURCE_INFERRED : erasure->report.source;
    sql_run(db, SQL_ERASURE_SAVE, model_key, digest_value(erasure), SQL_INT(number), SQL_INT(time),
            SQL_INT(source));
}

int64_t erasure_table_time(Db *db, const Digest *model_key, const Digest *digest)
{
    return sql_integer(db, sql_query(db, SQL_ERASURE_TIME, SQL_BLOB(model_key, sizeof(Digest)),
                                     SQL_BLOB(digest, sizeof(Digest))));
}

GArray *erasure_table_read(Db *db, int64_t horizon, const Change *last, size_t max_count)
{
    GArray *changes = changes_new();
    SqlValue key = SQL_BLOB("", 0);
    SqlValue digest = key;
    if (last) {
        key = (SqlValue)SQL_BLOB(&last->model_key, sizeof(Digest));
        digest = digest_value(last);
    }
    sqlite3_stmt *query =
        sql_query(db, SQL_ERASURES_READ, key, digest, SQL_INT(horizon), SQL_INT(max_count));
    while (sql_row(db, query)) {
        Change change = {
            .kind = sqlite3_column_bytes(query, 1) == 0 ? CHANGE_OLD_RESET : CHANGE_OLD_FORGET,
            .model_key = sql_digest(query, 0),
            .report = {.digest = sql_digest(query, 1),
                       .reported = sqlite3_column_int64(query, 2),
                       .source = (Source)sqlite3_column_int(query, 3)},
        };
        g_array_append_val(changes, change);
    }
    return changes;
}

void erasure_table_expire(Db *db, int64_t horizon)
{
    sql_run(db, SQL_ERASURES_EXPIRE, SQL_INT(horizon));
}
