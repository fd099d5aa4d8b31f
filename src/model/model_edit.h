/* A model while a write transaction changes it. It keeps the counts equal to the ledger: every
 * change to either goes through here. A failure sticks to the transaction. */
#pragma once

#include "bayes/ledger_weights.h"
#include "model/cache.h"
#include "store/count_array.h"
#include "store/model_row.h"

typedef struct ModelEdit ModelEdit;

/* A model that does not exist comes into being, with `method`, at its first report. */
ModelEdit *model_edit_open(Db *db, Cache *cache, const char *name, Method method);
void model_edit_free(ModelEdit *edit);

ModelRow *model_edit_row(ModelEdit *edit);

/* The model as it now stands. The caller clears it. */
View model_edit_view(ModelEdit *edit, const Tokens *tokens);

/* Adds a report to the ledger and the counts, or takes it out of both. `view` is a current one for
 * `tokens`, and is kept current. */
void model_edit_add(ModelEdit *edit, Report *report, const Tokens *tokens, View *view);
void model_edit_remove(ModelEdit *edit, const Report *report);

/* Empties the counts and totals. Then each report in the ledger must be counted again. */
void model_edit_start_over(ModelEdit *edit, Method method);

/* The same, but starts from counts that the caller has made of the ledger. Takes them. */
void model_edit_start_from(ModelEdit *edit, Method method, Fitted fitted);

/* Counts a report that is in the ledger, and keeps `weight` as its weight. */
void model_edit_recount(ModelEdit *edit, Report *report, uint32_t weight);

/* Instead of counting it again: takes a report out of the ledger. */
void model_edit_discard(ModelEdit *edit, const Report *report);

/* Writes what changed. A model without reports is deleted. Returns whether anything did change. */
bool model_edit_save(ModelEdit *edit);

/* Instead of saving after model_edit_start_over: all the counts. For comparing with those stored.
 */
CountArray *model_edit_take_counts(ModelEdit *edit);
