#include "store/model_row.h"

#include "store/counts/count_pages.h"
#include "store/sql.h"

enum { NAME_COLUMN = 1 };

#define SHIFT_UNIT 1024.0 /* the stored number for a shift of 1 */

/* In the order of MODEL_COLUMNS. */
static ModelRow read_row(Db *db, sqlite3_stmt *query)
{
    ModelRow row = {.id = sqlite3_column_int64(query, 0)};
    int column = NAME_COLUMN + 1;
    row.method = sqlite3_column_int(query, column++);
    int64_t *const sums[] = {row.totals.messages, row.totals.weight, row.totals.mass};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        for (Label label = 0; label < LABEL_COUNT; label++)
            sums[i][label] = sqlite3_column_int64(query, column++);
    row.totals.vocabulary = sqlite3_column_int64(query, column++);
    row.size.tokens = sqlite3_column_int64(query, column++);
    row.drift.reports = sqlite3_column_int64(query, column++);
    row.drift.weight = sqlite3_column_int64(query, column++);
    row.changes = sqlite3_column_int64(query, column++);
    row.site_changes = sqlite3_column_int64(query, column++);
    row.last_report = sqlite3_column_int64(query, column++);
    row.revision = sqlite3_column_int64(query, column++);
    row.generation = sqlite3_column_int64(query, column++);
    row.page_bits = (unsigned)sqlite3_column_int(query, column++);
    for (Label label = 0; label < LABEL_COUNT; label++)
        row.size.inferred[label] = sqlite3_column_int64(query, column++);
    row.size.inferred_tokens = sqlite3_column_int64(query, column++);
    row.totals.holds = sqlite3_column_int64(query, column++);
    row.shift = sqlite3_column_int(query, column++) / SHIFT_UNIT;
    row.facts = sqlite3_column_int64(query, column);
    if (row.page_bits <= PAGE_BITS_MAX && row.id > 0 && row.id <= UINT32_MAX)
        return row;
    db_found_damage(db, "a model's record");
    return (ModelRow){0};
}

ModelRow model_row_find(Db *db, const char *name)
{
    sqlite3_stmt *query = sql_query(db, SQL_MODEL_FIND, SQL_TEXT(name));
    return sql_row(db, query) ? read_row(db, query) : (ModelRow){0};
}

char *model_row_find_name(Db *db, const Digest *key)
{
    sqlite3_stmt *query = sql_query(db, SQL_MODEL_BY_KEY, SQL_BLOB(key, sizeof *key));
    return sql_row(db, query) ? g_strdup((const char *)sqlite3_column_text(query, 0)) : NULL;
}

static void clear_name(void *model)
{
    g_free(((NamedModelRow *)model)->name);
}

GArray *model_row_list(Db *db)
{
    GArray *models = g_array_new(FALSE, FALSE, sizeof(NamedModelRow));
    g_array_set_clear_func(models, clear_name);
    sqlite3_stmt *query = sql_query(db, SQL_MODEL_LIST, SQL_NONE);
    while (sql_row(db, query)) {
        const char *name = (const char *)sqlite3_column_text(query, NAME_COLUMN);
        NamedModelRow model = {g_utf8_make_valid(name ? name : "", -1), read_row(db, query)};
        g_array_append_val(models, model);
    }
    return models;
}

void model_row_save(Db *db, const char *name, ModelRow *row)
{
    const Totals *totals = &row->totals;
    Digest key = digest_of_text(name);
    row->revision++;
    sql_run(db, SQL_MODEL_SAVE, SQL_INT(row->id), SQL_TEXT(name), SQL_INT(row->method),
            SQL_INT(totals->messages[LABEL_HAM]), SQL_INT(totals->messages[LABEL_SPAM]),
            SQL_INT(totals->weight[LABEL_HAM]), SQL_INT(totals->weight[LABEL_SPAM]),
            SQL_INT(totals->mass[LABEL_HAM]), SQL_INT(totals->mass[LABEL_SPAM]),
            SQL_INT(totals->vocabulary), SQL_INT(row->size.tokens), SQL_INT(row->drift.reports),
            SQL_INT(row->drift.weight), SQL_INT(row->changes), SQL_INT(row->site_changes),
            SQL_INT(row->last_report), SQL_INT(row->revision), SQL_INT(row->generation),
            SQL_INT(row->page_bits), SQL_INT(row->size.inferred[LABEL_HAM]),
            SQL_INT(row->size.inferred[LABEL_SPAM]), SQL_INT(row->size.inferred_tokens),
            SQL_INT(totals->holds), SQL_INT((int64_t)(row->shift * SHIFT_UNIT)),
            SQL_INT(row->facts), SQL_BLOB(&key, sizeof key));
    if (row->id == 0 && !db_has_failed(db))
        row->id = sqlite3_last_insert_rowid(db_handle(db));
}

void model_row_delete(Db *db, const ModelRow *row)
{
    count_pages_delete(db, row);
    sql_run(db, SQL_REPORTS_DELETE, SQL_INT(row->id));
    sql_run(db, SQL_FACTS_DELETE, SQL_INT(row->id));
    sql_run(db, SQL_MODEL_DELETE, SQL_INT(row->id));
}
