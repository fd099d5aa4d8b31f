/* The ledger: one row for each model and message. `model` is a ModelRow's id. */
#pragma once

#include "base/report.h"
#include "base/tokens.h"
#include "store/db.h"

/* Returns false if there is no such report. */
bool ledger_find(Db *db, int64_t model, const Digest *digest, Report *report);

/* The same for the report with `label` that has been in the ledger longest, among the inferred
 * reports or among the others. */
bool ledger_find_first(Db *db, int64_t model, bool is_inferred, Label label, Report *report);

/* Every Report of the model, in order of digest. */
GArray *ledger_list(Db *db, int64_t model);

/* The report's tokens, for the caller to free; NULL if they are gone or damaged. */
Tokens *ledger_find_tokens(Db *db, const Report *report);

/* The same for a report that this transaction has seen. Never NULL: no tokens after a failure. */
Tokens *ledger_tokens(Db *db, const Report *report);

/* Sets the report's id. */
void ledger_insert(Db *db, int64_t model, Report *report, const Tokens *tokens);
void ledger_save_weight(Db *db, const Report *report);
void ledger_delete(Db *db, const Report *report);
