#include "store/schema.h"

#include "base/error.h"
#include "store/sql.h"

#define APPLICATION_ID 1214344550 /* "Hamf" */
#define FORMAT_VERSION 1

/* Tokens lie apart from `reports`, which a refit rewrites. AUTOINCREMENT keeps an id from being
 * used twice, which the cache and a refit in progress rely on. pages.c explains `pages`. */
static const char tables[] = //
    "CREATE TABLE models ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, method INT NOT NULL,"
    "  ham_messages INT NOT NULL, spam_messages INT NOT NULL,"
    "  ham_weight INT NOT NULL, spam_weight INT NOT NULL,"
    "  ham_mass INT NOT NULL, spam_mass INT NOT NULL,"
    "  vocabulary INT NOT NULL, ledger_tokens INT NOT NULL,"
    "  drift_reports INT NOT NULL, drift_weight INT NOT NULL,"
    "  changes INT NOT NULL, site_changes INT NOT NULL, last_report INT NOT NULL,"
    "  revision INT NOT NULL, generation INT NOT NULL, page_bits INT NOT NULL);"
    "CREATE TABLE reports ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, model INT NOT NULL, digest BLOB NOT NULL,"
    "  label INT NOT NULL, reported INT NOT NULL, weight INT NOT NULL, tokenizer INT NOT NULL,"
    "  UNIQUE (model, digest));"
    "CREATE INDEX reports_by_age ON reports (model, label, reported);"
    "CREATE TABLE report_tokens (id INTEGER PRIMARY KEY, tokens BLOB NOT NULL);"
    "CREATE TRIGGER tokens_follow_report AFTER DELETE ON reports"
    "  BEGIN DELETE FROM report_tokens WHERE id = old.id; END;"
    "CREATE TABLE pages (id INTEGER PRIMARY KEY, counts BLOB NOT NULL);"
    "CREATE TABLE outbox ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, kind INT NOT NULL, origin INT NOT NULL,"
    "  model_key BLOB, digest BLOB, report INT, queued INT NOT NULL, UNIQUE (model_key, digest));"
    "CREATE TABLE membership ("
    "  database INT NOT NULL, is_enrolled INT NOT NULL, cluster INT NOT NULL,"
    "  position INT NOT NULL, checked INT NOT NULL, era INT NOT NULL, head INT NOT NULL);"
    "INSERT INTO membership VALUES (random(), 0, 0, 0, 0, 0, 0);";

static void create(Db *db)
{
    sql_script(db, "PRAGMA page_size = 16384; BEGIN IMMEDIATE");
    sql_script(db, tables);
    sql_script(db, "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID));
    sql_script(db, "PRAGMA user_version = " G_STRINGIFY(FORMAT_VERSION));
    sql_script(db, "COMMIT");
}

void schema_establish(Db *db, const char *path)
{
    int64_t application = sql_integer(db, sql_query(db, SQL_APPLICATION_ID, SQL_NONE));
    int64_t version = sql_integer(db, sql_query(db, SQL_FORMAT_VERSION, SQL_NONE));
    int64_t objects = sql_integer(db, sql_query(db, SQL_SCHEMA_SIZE, SQL_NONE));
    GError *refusal = NULL;
    if (application == 0 && version == 0 && objects == 0)
        create(db);
    else if (application != APPLICATION_ID || version < 1)
        fail(&refusal, EX_TEMPFAIL, "%s is not a hamsift database, and is left untouched", path);
    else if (version > FORMAT_VERSION)
        fail(&refusal, EX_TEMPFAIL,
             "%s has format %" G_GINT64_FORMAT ", which is newer than this release's %d, and is "
             "left untouched; upgrade hamsift",
             path, version, FORMAT_VERSION);
    if (refusal)
        db_abort(db, refusal);
}
