/* Keeps a model within its limits. Private to model/. */
#pragma once

#include "model/writing/write_batch.h"

/* Drops reports until the model is within its limits. */
void trim_reports(Batch *batch, const char *model);

/* The same for its facts of one kind. */
void trim_facts(Batch *batch, const char *model, FactKind kind);

/* Whether what sync has inferred takes more of the database than one user may have. */
bool trim_has_too_much_inferred(const ModelRow *row);
