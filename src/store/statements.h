/* Every prepared statement. Private to this folder. */
#pragma once

#define MODEL_FIGURES                                                                              \
    "method, ham_messages, spam_messages, ham_weight, spam_weight, ham_mass, "                     \
    "spam_mass, vocabulary, ledger_tokens, drift_reports, drift_weight, "                          \
    "changes, site_changes, last_report, revision, generation, page_bits, "                        \
    "inferred_ham, inferred_spam, inferred_tokens, holds, shift, facts"
#define MODEL_FIGURE_VALUES                                                                        \
    "?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, "                                             \
    "?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23, ?24, ?25"
#define MODEL_COLUMNS "id, name, " MODEL_FIGURES

#define REPORT_COLUMNS                                                                             \
    "id, digest, label, reported, weight, tokenizer, source, reporter, giver, hold"
#define FACT_COLUMNS "key, kind, time, text"
#define IS_INFERRED "source = 2"

#define MEMBERSHIP_COLUMNS                                                                         \
    "database, is_enrolled, cluster, position, checked, era, head, horizon, address"

#define DAY_COUNTS                                                                                 \
    "SELECT name, counter, count FROM days LEFT JOIN models ON key = model WHERE day = ?"

#define INTO_OUTBOX "INTO outbox (kind, origin, model_key, digest, queued) "

// clang-format off
#define STATEMENTS(X) \
    X(BEGIN_READ,      "BEGIN") \
    X(BEGIN_WRITE,     "BEGIN IMMEDIATE") \
    X(COMMIT,          "COMMIT") \
    X(APPLICATION_ID,  "PRAGMA application_id") \
    X(FORMAT_VERSION,  "PRAGMA user_version") \
    X(SCHEMA_SIZE,     "SELECT count(*) FROM sqlite_schema") \
    X(INTEGRITY,       "PRAGMA integrity_check") \
    X(WRITE_NOTHING,   "DELETE FROM models WHERE 0") \
    X(MODEL_FIND,      "SELECT " MODEL_COLUMNS " FROM models WHERE name = ?") \
    X(MODEL_LIST,      "SELECT " MODEL_COLUMNS " FROM models ORDER BY name") \
    X(MODEL_BY_KEY,    "SELECT name FROM models WHERE key = ?") \
    X(MODEL_SAVE,      "INSERT INTO models (" MODEL_COLUMNS ", key) " \
                       "VALUES (nullif(?1, 0), ?2, " MODEL_FIGURE_VALUES ", ?) ON CONFLICT (id) " \
                       "DO UPDATE SET (" MODEL_FIGURES ") = (" MODEL_FIGURE_VALUES ")") \
    X(MODEL_DELETE,    "DELETE FROM models WHERE id = ?") \
    X(PAGES_READ,      "SELECT id, counts, small FROM pages WHERE id BETWEEN ? AND ?") \
    X(PAGES_SIZES,     "SELECT length(counts) + length(small) * 2 FROM pages " \
                       "WHERE id BETWEEN ? AND ?") \
    X(PAGES_DELETE,    "DELETE FROM pages WHERE id BETWEEN ? AND ?") \
    X(PAGE_SAVE,       "REPLACE INTO pages (id, counts, small) VALUES (?, ?, ?)") \
    X(REPORT_FIND,     "SELECT " REPORT_COLUMNS " FROM reports WHERE model = ? AND digest = ?") \
    X(REPORT_LIST,     "SELECT " REPORT_COLUMNS " FROM reports WHERE model = ? ORDER BY digest") \
    X(REPORT_FIRST,    "SELECT " REPORT_COLUMNS " FROM reports WHERE model = ? AND " \
                       "(" IS_INFERRED ") = ? AND label = ? ORDER BY id LIMIT 1") \
    X(REPORT_INSERT,   "INSERT INTO reports (" REPORT_COLUMNS ", model) " \
                       "VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)") \
    X(REPORT_REWEIGH,  "UPDATE reports SET weight = ?, hold = ? WHERE id = ?") \
    X(REPORT_DELETE,   "DELETE FROM reports WHERE id = ?") \
    X(REPORTS_DELETE,  "DELETE FROM reports WHERE model = ?") \
    X(FACT_FIND,       "SELECT " FACT_COLUMNS " FROM facts WHERE model = ? AND key = ?") \
    X(FACT_LIST,       "SELECT " FACT_COLUMNS " FROM facts WHERE model = ? ORDER BY id") \
    X(FACT_COUNT,      "SELECT count(*) FROM facts WHERE model = ? AND kind = ?") \
    X(FACT_SURPLUS,    "SELECT " FACT_COLUMNS " FROM facts WHERE model = ? AND kind = ? " \
                       "ORDER BY id DESC LIMIT -1 OFFSET ?") \
    X(FACT_INSERT,     "INSERT INTO facts (" FACT_COLUMNS ", model) VALUES (?, ?, ?, ?, ?)") \
    X(FACT_DELETE,     "DELETE FROM facts WHERE model = ? AND key = ? RETURNING 1") \
    X(FACTS_DELETE,    "DELETE FROM facts WHERE model = ?") \
    X(MEMBERSHIP_READ, "SELECT " MEMBERSHIP_COLUMNS " FROM membership") \
    X(MEMBERSHIP_SAVE, "REPLACE INTO membership (rowid, " MEMBERSHIP_COLUMNS ") " \
                       "VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?)") \
    X(ERASURE_SAVE,    "REPLACE INTO erasures VALUES (?, ?, ?, ?, ?)") \
    X(ERASURE_TIME,    "SELECT max(time) FROM erasures WHERE model_key = ? AND digest IN (?, x'')") \
    X(ERASURES_READ,   "SELECT model_key, digest, time, source FROM erasures " \
                       "WHERE (model_key, digest) > (?, ?) AND number > ? " \
                       "ORDER BY model_key, digest LIMIT ?") \
    X(ERASURES_DROP,   "DELETE FROM erasures WHERE model_key = ? AND time <= ?") \
    X(ERASURES_EXPIRE, "DELETE FROM erasures WHERE number <= ?") \
    X(OUTBOX_INSERT,   "INSERT " INTO_OUTBOX "VALUES (?, ?, ?, ?, ?)") \
    X(OUTBOX_INSERT_MODEL, "INSERT OR IGNORE " INTO_OUTBOX "SELECT iif(reported > ?, ?, ?), ?, ?, " \
                       "digest, reported FROM (SELECT model, digest, reported FROM reports UNION ALL " \
                       "SELECT model, key, time FROM facts) WHERE model = ? ORDER BY digest") \
    X(OUTBOX_VOID,     "UPDATE outbox SET kind = 0, model_key = NULL, digest = NULL " \
                       "WHERE model_key = ? AND digest BETWEEN ? AND ? AND origin <> ?") \
    X(OUTBOX_DROP,     "DELETE FROM outbox WHERE model_key = ? AND digest BETWEEN ? AND ?") \
    X(OUTBOX_DROP_KIND, "DELETE FROM outbox WHERE kind = ?") \
    X(OUTBOX_REMOVE,   "DELETE FROM outbox WHERE id = ? AND origin = ? RETURNING 1") \
    X(OUTBOX_COVERS,   "SELECT 1 FROM outbox WHERE model_key = ? AND digest IN (?, x'')") \
    X(OUTBOX_KIND,     "SELECT kind FROM outbox WHERE model_key = ? AND digest = ?") \
    X(OUTBOX_SIZE,     "SELECT count(*) FROM outbox") \
    X(OUTBOX_LAST,     "SELECT max(id) FROM outbox") \
    X(OUTBOX_READ,     "SELECT o.id, kind, origin, model_key, digest, queued, name, m.id " \
                       "FROM outbox o LEFT JOIN models m ON m.key = model_key " \
                       "ORDER BY o.id LIMIT ?") \
    X(SYNC_NOTE_LIST,  "SELECT key, digest, role, situation FROM sync_notes WHERE model = ? " \
                       "ORDER BY key") \
    X(SYNC_NOTE_SAVE,  "REPLACE INTO sync_notes VALUES (?, ?, ?, ?, ?)") \
    X(SYNC_NOTE_DELETE, "DELETE FROM sync_notes WHERE model = ? AND key = ?") \
    X(SYNC_NOTES_DELETE, "DELETE FROM sync_notes WHERE model = ?") \
    X(SYNC_NOTES_TRIM, "DELETE FROM sync_notes WHERE model = ?1 AND key >= (SELECT key FROM " \
                       "sync_notes WHERE model = ?1 ORDER BY key LIMIT 1 OFFSET ?2)") \
    X(FORGOTTEN_FIND,  "SELECT 1 FROM sync_forgotten WHERE model = ? AND digest = ?") \
    X(FORGOTTEN_SAVE,  "REPLACE INTO sync_forgotten VALUES (?, ?, ?)") \
    X(FORGOTTEN_DELETE, "DELETE FROM sync_forgotten WHERE model = ?") \
    X(FORGOTTEN_TRIM,  "DELETE FROM sync_forgotten WHERE model = ?1 AND digest IN (SELECT digest " \
                       "FROM sync_forgotten WHERE model = ?1 ORDER BY time DESC LIMIT -1 OFFSET ?2)") \
    X(SYNC_RUN_SAVE,   "REPLACE INTO sync_runs VALUES (?, ?, ?)") \
    X(SYNC_RUN_DELETE, "DELETE FROM sync_runs WHERE model = ?") \
    X(SYNC_RUN_LATEST, "SELECT max(time), sum(failures) FROM sync_runs " \
                       "WHERE time > (SELECT max(time) FROM sync_runs) - 24 * 60 * 60") \
    X(DAY_ADD,         "INSERT INTO days SELECT ?1, ?2, ?3, max(0, ?4) " \
                       "WHERE ?5 OR EXISTS (SELECT 1 FROM models WHERE key = ?2) " \
                       "ON CONFLICT DO UPDATE SET count = max(0, count + ?4)") \
    X(DAY_OF_ALL,      DAY_COUNTS) \
    X(DAY_OF_MODEL,    DAY_COUNTS " AND model = ?") \
    X(DAYS_EXPIRE,     "DELETE FROM days WHERE day < ?") \
    X(DAYS_DELETE,     "DELETE FROM days WHERE model = ?") \
    X(TOKENS_READ,     "SELECT tokens FROM report_tokens WHERE id = ?") \
    X(TOKENS_INSERT,   "INSERT INTO report_tokens (id, tokens) VALUES (?, ?)")
// clang-format on

#define STATEMENT_NAME(name, text) SQL_##name,
typedef enum Statement { STATEMENTS(STATEMENT_NAME) STATEMENT_COUNT } Statement;
