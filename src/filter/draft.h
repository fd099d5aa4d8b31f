/* A model while a write transaction changes it. It keeps the counts equal to the ledger: every
 * change to either goes through here. A failure sticks to the transaction. */
#pragma once

#include "bayes/refit.h"
#include "filter/cache.h"
#include "store/model_row.h"
#include "store/page.h"

typedef struct Draft Draft;

/* A model that does not exist comes into being, with `method`, at its first report. */
Draft *draft_open(Db *db, Cache *cache, const char *name, Method method);
void draft_free(Draft *draft);

ModelRow *draft_row(Draft *draft);

/* The model as it now stands. The caller clears it. */
View draft_view(Draft *draft, const Tokens *tokens);

/* Adds a report to the ledger and the counts, or takes it out of both. `view` is a current one for
 * `tokens`, and is kept current. */
void draft_add(Draft *draft, Report *report, const Tokens *tokens, View *view);
void draft_remove(Draft *draft, const Report *report);

/* Empties the counts and totals. Then each report in the ledger must be counted again. */
void draft_start_over(Draft *draft, Method method);

/* The same, but starts from counts that the caller has made of the ledger. Takes them. */
void draft_start_from(Draft *draft, Method method, Fitted fitted);

/* Counts a report that is in the ledger, and keeps `weight` as its weight. */
void draft_recount(Draft *draft, Report *report, uint32_t weight);

/* Instead of counting it again: takes a report out of the ledger. */
void draft_discard(Draft *draft, const Report *report);

/* Writes what changed. A model without reports is deleted. Returns whether anything did change. */
bool draft_save(Draft *draft);

/* Instead of saving after draft_start_over: all the counts. For comparing with those stored. */
Page *draft_take_counts(Draft *draft);
