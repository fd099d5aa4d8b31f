#include "store/schema.h"

#include "base/error.h"
#include "base/report.h"
#include "store/sql.h"

#define APPLICATION_ID 1214344550 /* "Hamf" */
#define FORMAT_VERSION 2

/* A new database starts in format 1 and is migrated, so that it cannot differ from an old one.
 *
 * Tokens lie apart from `reports`, which a refit rewrites. AUTOINCREMENT keeps an id from being
 * used twice, which the cache and a refit in progress rely on. count_pages.c explains `pages`. */
static const char format_1[] = //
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

/* A model's `key` is digest_of_text of its name. When a user's report also trains the site, the
 * site's copy has the user's key as its `giver`. Format 1 did not mark such copies, so they are
 * recognised by having the same digest and time as a user's report. Setting `drift_reports` makes
 * each model due for a refit, which fills in the new columns `hold`, `holds` and `shift`. */
static const char format_2[] = //
    "ALTER TABLE models ADD key BLOB;"
    "ALTER TABLE models ADD inferred_ham INT NOT NULL DEFAULT 0;"
    "ALTER TABLE models ADD inferred_spam INT NOT NULL DEFAULT 0;"
    "ALTER TABLE models ADD inferred_tokens INT NOT NULL DEFAULT 0;"
    "ALTER TABLE models ADD facts INT NOT NULL DEFAULT 0;"
    "ALTER TABLE models ADD holds INT NOT NULL DEFAULT 0;"
    "ALTER TABLE models ADD shift INT NOT NULL DEFAULT 0;"
    /* Format 1's weights would flag too much good mail. So every model is due for a refit, and has
     * 3 taken off its log-odds until then. */
    "UPDATE models SET key = digest_of_text(name), drift_reports = ham_messages + spam_messages,"
    "  shift = -3 * 1024;"
    "CREATE INDEX models_by_key ON models (key);"
    "ALTER TABLE reports ADD hold INT NOT NULL DEFAULT 0;"
    "ALTER TABLE reports ADD source INT NOT NULL DEFAULT 0;"
    "ALTER TABLE reports ADD reporter TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE reports ADD giver BLOB NOT NULL DEFAULT x'';"
    "WITH copied AS MATERIALIZED (" /* or SQLite searches anew for each report */
    "  SELECT copy.id, user.key FROM models site, models user"
    "  CROSS JOIN reports own ON own.model = user.id"
    "  CROSS JOIN reports copy ON copy.model = site.id AND copy.digest = own.digest"
    "  WHERE site.name = '' AND user.name <> '' AND copy.reported = own.reported"
    ") UPDATE reports SET giver = copied.key FROM copied WHERE reports.id = copied.id;"
    "DROP INDEX reports_by_age;"
    "CREATE INDEX reports_by_arrival ON reports (model, " IS_INFERRED ", label);"
    "ALTER TABLE pages ADD small BLOB NOT NULL DEFAULT x'';"
    "UPDATE pages SET id = id + (1 << 20) + 1 WHERE id % (1 << 21) = 0;"
    "ALTER TABLE outbox DROP report;"
    "ALTER TABLE membership ADD horizon INT NOT NULL DEFAULT 0;"
    "ALTER TABLE membership ADD address INT NOT NULL DEFAULT 0;"
    /* A cluster's host reads the shared ledger again, which fills `erasures`. */
    "UPDATE membership SET checked = max(checked, position), position = 0;"
    "CREATE TABLE erasures ("
    "  model_key BLOB NOT NULL, digest BLOB NOT NULL, number INT NOT NULL, time INT NOT NULL,"
    "  source INT NOT NULL, PRIMARY KEY (model_key, digest)) WITHOUT ROWID;"
    "CREATE TABLE sync_notes ("
    "  model BLOB NOT NULL, key INT NOT NULL, digest BLOB NOT NULL, role INT NOT NULL,"
    "  situation INT NOT NULL, PRIMARY KEY (model, key)) WITHOUT ROWID;"
    "CREATE TABLE sync_forgotten ("
    "  model BLOB NOT NULL, digest BLOB NOT NULL, time INT NOT NULL,"
    "  PRIMARY KEY (model, digest)) WITHOUT ROWID;"
    "CREATE TABLE sync_runs ("
    "  model BLOB PRIMARY KEY, time INT NOT NULL, failures INT NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE days ("
    "  day INT NOT NULL, model BLOB NOT NULL, counter INT NOT NULL, count INT NOT NULL,"
    "  PRIMARY KEY (day, model, counter)) WITHOUT ROWID;"
    "CREATE TABLE facts ("
    "  id INTEGER PRIMARY KEY, model INT NOT NULL, key BLOB NOT NULL, kind INT NOT NULL,"
    "  time INT NOT NULL, text TEXT, UNIQUE (model, key));"
    "CREATE INDEX facts_by_arrival ON facts (model, kind);";

/* Each script leads from the format of its index to the next. */
static const char *const migrations[FORMAT_VERSION] = {format_1, format_2};

static void sql_digest_of_text(sqlite3_context *call, int count G_GNUC_UNUSED,
                               sqlite3_value **values)
{
    const char *text = (const char *)sqlite3_value_text(values[0]);
    Digest digest = digest_of_text(text ? text : "");
    sqlite3_result_blob(call, &digest, sizeof digest, SQLITE_TRANSIENT);
}

/* One transaction, so that a crash leaves the old format whole. */
static void migrate(Db *db, int64_t version)
{
    sqlite3_create_function(db_handle(db), "digest_of_text", 1, SQLITE_UTF8, NULL,
                            sql_digest_of_text, NULL, NULL);
    sql_script(db, "PRAGMA page_size = 4096; PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE");
    for (; version < FORMAT_VERSION; version++)
        sql_script(db, migrations[version]);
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
        migrate(db, 0);
    else if (application != APPLICATION_ID || version < 1)
        fail(&refusal, EX_TEMPFAIL, "%s is not a hamsift database, and is left untouched", path);
    else if (version > FORMAT_VERSION)
        fail(&refusal, EX_TEMPFAIL,
             "%s has format %" G_GINT64_FORMAT ", which is newer than this release's %d, and is "
             "left untouched; upgrade hamsift",
             path, version, FORMAT_VERSION);
    else if (version < FORMAT_VERSION)
        migrate(db, version);
    if (refusal)
        db_abort(db, refusal);
}
