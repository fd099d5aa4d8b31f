/* The ledger: one row for each model and message. `model` is a ModelRow's id. */
#pragma once

#include "base/report.h"
#include "base/tokens.h"
#include "store/db.h"

/* Returns false if there is no such report. */
bool ledger_find(Db *db, int64_t model, const Digest *digest, Report *report);

/* Finds the report with `label` that arrived first, among the inferred reports or among the others.
 * Returns false if there is none. */
bool ledger_find_first(Db *db, int64_t model, bool is_inferred, Label label, Report *report);

/* Every Report of the model, in order of digest. */
GArray *ledger_list(Db *db, int64_t model);

/* The report's tokens, for the caller to free; NULL if they are gone or damaged. */
Tokens *ledger_find_tokens(Db *db, const Report *report);

/* Like ledger_find_tokens, for a report that must have tokens. Never NULL: if they are missing, the
 * transaction fails and the result is empty. */
Tokens *ledger_tokens(Db *db, const Report *report);

/* Sets the report's id. */
void ledger_insert(Db *db, int64_t model, Report *report, const Tokens *tokens);
void ledger_save_weight(Db *db, const Report *report);
void ledger_delete(Db *db, const Report *report);
