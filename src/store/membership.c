#include "store/membership.h"

#include "store/sql.h"

Membership membership_read(Db *db)
{
    sqlite3_stmt *query = sql_query(db, SQL_MEMBERSHIP_READ, SQL_NONE);
    if (!sql_row(db, query))
        return (Membership){0};
    return (Membership){
        .database = sqlite3_column_int64(query, 0),
        .is_enrolled = sqlite3_column_int(query, 1),
        .cluster = sqlite3_column_int64(query, 2),
        .position = sqlite3_column_int64(query, 3),
        .checked = sqlite3_column_int64(query, 4),
        .era = sqlite3_column_int64(query, 5),
        .head = sqlite3_column_int64(query, 6),
        .horizon = sqlite3_column_int64(query, 7),
        .address = sqlite3_column_int64(query, 8),
    };
}

void membership_save(Db *db, const Membership *membership)
{
    sql_run(db, SQL_MEMBERSHIP_SAVE, SQL_INT(membership->database),
            SQL_INT(membership->is_enrolled), SQL_INT(membership->cluster),
            SQL_INT(membership->position), SQL_INT(membership->checked), SQL_INT(membership->era),
            SQL_INT(membership->head), SQL_INT(membership->horizon), SQL_INT(membership->address));
}

void membership_rewind(Db *db)
{
    Membership membership = membership_read(db);
    membership.checked = MAX(membership.checked, membership.position);
    membership.position = 0;
    membership_save(db, &membership);
}
