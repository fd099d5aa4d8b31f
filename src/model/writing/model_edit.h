/* A model while a write transaction changes it. Only these functions change a model's row, ledger
 * or counts, and they keep the counts equal to the sum of the ledger. A failure fails the
 * transaction. Private to model/. */
#pragma once

#include "base/fact.h"
#include "bayes/ledger_weights.h"
#include "model/cache.h"
#include "store/counts/count_array.h"
#include "store/model_row.h"

typedef struct ModelEdit ModelEdit;

/* A model that does not exist comes into being, with `method`, at its first report or fact. */
ModelEdit *model_edit_open(Db *db, Cache *cache, const char *name, Method method);
void model_edit_free(ModelEdit *edit);

const ModelRow *model_edit_row(const ModelEdit *edit);

/* The counts for `tokens` as they now stand, for the caller to free. */
ModelCounts *model_edit_look_up(ModelEdit *edit, const Tokens *tokens);

/* Adds a report to the ledger and the counts. `counts` are the current ones for `tokens`, and are
 * kept current. */
void model_edit_add(ModelEdit *edit, Report *report, const Tokens *tokens, ModelCounts *counts);

/* Adds a report to the ledger, with no weight until a refit, which this makes due. */
void model_edit_add_unweighed(ModelEdit *edit, Report *report, const Tokens *tokens);

/* Takes their weight from all the reports with `label`. */
void model_edit_unweigh(ModelEdit *edit, Label label);

/* Takes a report out of the ledger and the counts. */
void model_edit_remove(ModelEdit *edit, const Report *report);

/* Replaces any fact with the same key. */
void model_edit_put_fact(ModelEdit *edit, const Fact *fact);

/* Returns whether there was such a fact. */
bool model_edit_remove_fact(ModelEdit *edit, const Digest *key);

/* Records the site's `changes` at the time that this model was weighed against it. Unless `settled`
 * is NULL, that much drift has been dealt with, and no longer counts toward the next refit. */
void model_edit_note_fit(ModelEdit *edit, int64_t site_changes, const Drift *settled);

/* Replaces the counts with those that a refit has made, which it takes. Each report in the ledger
 * must then be passed, with its new weight, to one of the next two functions. */
void model_edit_take_fitted(ModelEdit *edit, Method method, Fitted fitted);

/* For a report that the refit has counted already. */
void model_edit_save_weight(ModelEdit *edit, const Report *report);

/* For a report that it has not counted. */
void model_edit_count(ModelEdit *edit, const Report *report);

/* Counts the ledger again from nothing. Unless `keeps` is NULL, the reports that it refuses leave
 * the ledger. */
typedef bool ReportFilter(void *context, const Report *report);
void model_edit_rebuild(ModelEdit *edit, ReportFilter *keeps, void *context);

/* Empties the model, so that saving deletes it. Nothing may be added before then. */
void model_edit_erase(ModelEdit *edit);

/* Writes what changed. An empty model is deleted. Returns whether anything did change. */
bool model_edit_save(ModelEdit *edit);

/* Instead of saving after a rebuild: all the counts, to compare with the stored ones. */
CountArray *model_edit_take_counts(ModelEdit *edit);
