/* Gives a refit the tokens of a model's reports, and the site's counts for them. It keeps the first
 * in memory for later passes, and reads those of a large model ahead on a thread of its own.
 * One thread at a time. Private to model/. */
#pragma once

#include "bayes/ledger_weights.h"
#include "model/models.h"

#include <stdatomic.h>

typedef struct LedgerReader LedgerReader;

/* `model` and `reports`, a GArray of Report, must last as long as the reader. It fails once
 * `is_interrupted` is set. */
LedgerReader *ledger_reader_new(Models *models, const char *model, const GArray *reports,
                                const atomic_bool *is_interrupted);

/* A ReportLoader, for the elements of `reports`. */
bool ledger_reader_load(void *reader, const Report *report, const Tokens **tokens,
                        ModelCounts **site);

/* Frees the reader. Fails if any load has. */
bool ledger_reader_finish(LedgerReader *reader, GError **error);
