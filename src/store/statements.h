/* Every prepared statement. Private to this folder. */
#pragma once

#define MODEL_COLUMNS                                                                              \
    "id, name, method, ham_messages, spam_messages, ham_weight, spam_weight, ham_mass, "           \
    "spam_mass, vocabulary, ledger_tokens, drift_reports, drift_weight, calibration_offset, "      \
    "calibration_slope, changes, site_changes, last_report, revision, generation, page_bits"

#define REPORT_COLUMNS "id, digest, label, reported, weight, tokenizer"

// clang-format off
#define STATEMENTS(X) \
    X(BEGIN_READ,      "BEGIN") \
    X(BEGIN_WRITE,     "BEGIN IMMEDIATE") \
    X(COMMIT,          "COMMIT") \
    X(APPLICATION_ID,  "PRAGMA application_id") \
    X(FORMAT_VERSION,  "PRAGMA user_version") \
    X(SCHEMA_SIZE,     "SELECT count(*) FROM sqlite_schema") \
    X(INTEGRITY,       "PRAGMA integrity_check") \
    X(MODEL_FIND,      "SELECT " MODEL_COLUMNS " FROM models WHERE name = ?") \
    X(MODEL_LIST,      "SELECT " MODEL_COLUMNS " FROM models ORDER BY name") \
    X(MODEL_SAVE,      "REPLACE INTO models (" MODEL_COLUMNS ") VALUES (nullif(?, 0), ?, ?, ?, ?, " \
                       "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)") \
    X(MODEL_DELETE,    "DELETE FROM models WHERE id = ?") \
    X(PAGES_READ,      "SELECT id, counts FROM pages WHERE id BETWEEN ? AND ?") \
    X(PAGES_DELETE,    "DELETE FROM pages WHERE id BETWEEN ? AND ?") \
    X(PAGE_SAVE,       "REPLACE INTO pages (id, counts) VALUES (?, ?)") \
    X(REPORT_FIND,     "SELECT " REPORT_COLUMNS " FROM reports WHERE model = ? AND digest = ?") \
    X(REPORT_LIST,     "SELECT " REPORT_COLUMNS " FROM reports WHERE model = ? ORDER BY digest") \
    X(REPORT_OLDEST,   "SELECT " REPORT_COLUMNS " FROM reports WHERE model = ? AND label = ? " \
                       "ORDER BY reported, digest LIMIT 1") \
    X(REPORT_INSERT,   "INSERT INTO reports (model, digest, label, reported, weight, tokenizer) " \
                       "VALUES (?, ?, ?, ?, ?, ?)") \
    X(REPORT_REWEIGH,  "UPDATE reports SET weight = ? WHERE id = ?") \
    X(REPORT_DELETE,   "DELETE FROM reports WHERE id = ?") \
    X(REPORTS_DELETE,  "DELETE FROM reports WHERE model = ?") \
    X(TOKENS_READ,     "SELECT tokens FROM report_tokens WHERE id = ?") \
    X(TOKENS_INSERT,   "INSERT INTO report_tokens (id, tokens) VALUES (?, ?)")
// clang-format on

#define STATEMENT_NAME(name, text) SQL_##name,
typedef enum Statement { STATEMENTS(STATEMENT_NAME) STATEMENT_COUNT } Statement;
