#include "store/day_table.h"

#include "base/model_name.h"
#include "store/sql.h"

void day_table_add(Db *db, int day, const Digest *model, int counter, int64_t change)
{
    Digest site = digest_of_text(SITE_MODEL);
    sql_run(db, SQL_DAY_ADD, SQL_INT(day), SQL_BLOB(model, sizeof *model), SQL_INT(counter),
            SQL_INT(change), SQL_INT(digest_equal(model, &site)));
}

void day_table_visit(Db *db, int day, const Digest *model, DayVisitor *visit, void *context)
{
    sqlite3_stmt *query =
        model ? sql_query(db, SQL_DAY_OF_MODEL, SQL_INT(day), SQL_BLOB(model, sizeof *model))
              : sql_query(db, SQL_DAY_OF_ALL, SQL_INT(day));
    while (sql_row(db, query))
        visit(context, day, (const char *)sqlite3_column_text(query, 0),
              sqlite3_column_int(query, 1), sqlite3_column_int64(query, 2));
}

void day_table_expire(Db *db, int first_day_to_keep)
{
    sql_run(db, SQL_DAYS_EXPIRE, SQL_INT(first_day_to_keep));
}

void day_table_erase(Db *db, const Digest *model)
{
    sql_run(db, SQL_DAYS_DELETE, SQL_BLOB(model, sizeof *model));
}
