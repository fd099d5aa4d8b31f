/* A site may have 50,000 models, so work on one of them must not read through all. */
#include "store/sql.h"
#include "store/store.h"

#define STATEMENT_TEXT(name, text) (text),
static const char *const texts[] = {STATEMENTS(STATEMENT_TEXT)};

static bool reads_all_models(Db *db, const char *text)
{
    g_autofree char *question = g_strconcat("EXPLAIN QUERY PLAN ", text, NULL);
    sqlite3_stmt *plan;
    g_assert_cmpint(sqlite3_prepare_v2(db_handle(db), question, -1, &plan, NULL), ==, SQLITE_OK);
    bool does = false;
    while (sqlite3_step(plan) == SQLITE_ROW)
        does |= g_regex_match_simple("^SCAN (models|m)\\b|AUTOMATIC",
                                     (const char *)sqlite3_column_text(plan, 3), 0, 0);
    sqlite3_finalize(plan);
    return does;
}

static void test_only_the_list_reads_all_models(void)
{
    Store *store = store_new_in_memory();
    Db *db = store_read(store, NULL);
    g_assert_true(reads_all_models(db, texts[SQL_MODEL_LIST]));
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (i != SQL_MODEL_LIST && i != SQL_WRITE_NOTHING && reads_all_models(db, texts[i]))
            g_test_fail_printf("%s", texts[i]);
    store_end(store, db, NULL);
    store_free(store);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plans/only-the-list-reads-all-models", test_only_the_list_reads_all_models);
    return g_test_run();
}
