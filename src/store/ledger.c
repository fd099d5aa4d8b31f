#include "store/ledger.h"

#include "store/sql.h"

/* In the order of REPORT_COLUMNS. */
static bool next_report(Db *db, sqlite3_stmt *query, Report *report)
{
    if (!sql_row(db, query))
        return false;
    int label = sqlite3_column_int(query, 2);
    int source = sqlite3_column_int(query, 6);
    if (sqlite3_column_bytes(query, 1) != sizeof(Digest) || label < 0 || label >= LABEL_COUNT ||
        source < 0 || source >= SOURCE_COUNT) {
        db_found_damage(db, "a report");
        return false;
    }
    *report = (Report){
        .id = sqlite3_column_int64(query, 0),
        .digest = sql_digest(query, 1),
        .label = (Label)label,
        .reported = sqlite3_column_int64(query, 3),
        .weight = (uint32_t)sqlite3_column_int64(query, 4),
        .hold = (uint32_t)sqlite3_column_int64(query, 9),
        .tokenizer = sqlite3_column_int(query, 5),
        .source = (Source)source,
        .giver = sql_digest(query, 8),
    };
    const char *reporter = (const char *)sqlite3_column_text(query, 7);
    report_set_reporter(report, reporter ? reporter : "");
    return true;
}

bool ledger_find(Db *db, int64_t model, const Digest *digest, Report *report)
{
    return next_report(
        db, sql_query(db, SQL_REPORT_FIND, SQL_INT(model), SQL_BLOB(digest, sizeof *digest)),
        report);
}

bool ledger_find_first(Db *db, int64_t model, bool is_inferred, Label label, Report *report)
{
    return next_report(
        db, sql_query(db, SQL_REPORT_FIRST, SQL_INT(model), SQL_INT(is_inferred), SQL_INT(label)),
        report);
}

GArray *ledger_list(Db *db, int64_t model)
{
    GArray *reports = g_array_new(FALSE, FALSE, sizeof(Report));
    sqlite3_stmt *query = sql_query(db, SQL_REPORT_LIST, SQL_INT(model));
    for (Report report; next_report(db, query, &report);)
        g_array_append_val(reports, report);
    return reports;
}

Tokens *ledger_find_tokens(Db *db, const Report *report)
{
    sqlite3_stmt *query = sql_query(db, SQL_TOKENS_READ, SQL_INT(report->id));
    if (!sql_row(db, query))
        return NULL;
    const void *packed = sqlite3_column_blob(query, 0);
    return tokens_unpack(packed, (size_t)sqlite3_column_bytes(query, 0));
}

Tokens *ledger_tokens(Db *db, const Report *report)
{
    Tokens *tokens = ledger_find_tokens(db, report);
    if (tokens)
        return tokens;
    db_found_damage(db, "a report");
    return tokens_new(0);
}

void ledger_insert(Db *db, int64_t model, Report *report, const Tokens *tokens)
{
    sql_run(db, SQL_REPORT_INSERT, SQL_BLOB(&report->digest, sizeof(Digest)),
            SQL_INT(report->label), SQL_INT(report->reported), SQL_INT(report->weight),
            SQL_INT(report->tokenizer), SQL_INT(report->source), SQL_TEXT(report->reporter),
            SQL_BLOB(&report->giver, digest_is_zero(&report->giver) ? 0 : sizeof(Digest)),
            SQL_INT(report->hold), SQL_INT(model));
    report->id = sqlite3_last_insert_rowid(db_handle(db));
    sql_run(db, SQL_TOKENS_INSERT, SQL_INT(report->id),
            SQL_BLOB(tokens->hashes, tokens_packed_size(tokens)));
}

void ledger_save_weight(Db *db, const Report *report)
{
    sql_run(db, SQL_REPORT_REWEIGH, SQL_INT(report->weight), SQL_INT(report->hold),
            SQL_INT(report->id));
}

void ledger_delete(Db *db, const Report *report)
{
    sql_run(db, SQL_REPORT_DELETE, SQL_INT(report->id));
}
