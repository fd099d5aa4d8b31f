#include "store/fact_table.h"

#include "store/sql.h"

/* In the order of FACT_COLUMNS. */
static Fact next_fact(Db *db, sqlite3_stmt *query)
{
    if (!sql_row(db, query))
        return (Fact){.kind = FACT_NONE};
    const char *text = (const char *)sqlite3_column_text(query, 3);
    Fact fact = {sql_digest(query, 0), (FactKind)sqlite3_column_int(query, 1),
                 sqlite3_column_int64(query, 2), text && *text ? g_strdup(text) : NULL};
    if (fact_is_valid(&fact))
        return fact;
    fact_clear(&fact);
    db_found_damage(db, "a fact");
    return (Fact){.kind = FACT_NONE};
}

static GArray *all_facts(Db *db, sqlite3_stmt *query)
{
    GArray *facts = facts_new();
    for (Fact fact; (fact = next_fact(db, query)).kind != FACT_NONE;)
        g_array_append_val(facts, fact);
    return facts;
}

Fact fact_table_find(Db *db, int64_t model, const Digest *key)
{
    return next_fact(db, sql_query(db, SQL_FACT_FIND, SQL_INT(model), SQL_BLOB(key, sizeof *key)));
}

GArray *fact_table_list(Db *db, int64_t model)
{
    return all_facts(db, sql_query(db, SQL_FACT_LIST, SQL_INT(model)));
}

int64_t fact_table_count(Db *db, int64_t model, FactKind kind)
{
    return sql_integer(db, sql_query(db, SQL_FACT_COUNT, SQL_INT(model), SQL_INT(kind)));
}

GArray *fact_table_surplus(Db *db, int64_t model, FactKind kind)
{
    return all_facts(db, sql_query(db, SQL_FACT_SURPLUS, SQL_INT(model), SQL_INT(kind),
                                   SQL_INT(fact_rules[kind].max)));
}

void fact_table_insert(Db *db, int64_t model, const Fact *fact)
{
    sql_run(db, SQL_FACT_INSERT, SQL_BLOB(&fact->key, sizeof(Digest)), SQL_INT(fact->kind),
            SQL_INT(fact->time), SQL_TEXT(fact->text), SQL_INT(model));
}

bool fact_table_delete(Db *db, int64_t model, const Digest *key)
{
    return sql_integer(db,
                       sql_query(db, SQL_FACT_DELETE, SQL_INT(model), SQL_BLOB(key, sizeof *key)));
}
