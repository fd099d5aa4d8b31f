/* The facts of each model. `model` is a ModelRow's id. */
#pragma once

#include "base/fact.h"
#include "store/db.h"

/* Its kind is FACT_NONE if the model has no fact with that key. The caller clears it. */
Fact fact_table_find(Db *db, int64_t model, const Digest *key);

/* Every Fact of the model, in the order in which they came. */
GArray *fact_table_list(Db *db, int64_t model);

int64_t fact_table_count(Db *db, int64_t model, FactKind kind);

/* The oldest Facts of one kind that the model would have to drop to be within that kind's limit. */
GArray *fact_table_surplus(Db *db, int64_t model, FactKind kind);

void fact_table_insert(Db *db, int64_t model, const Fact *fact);

/* Returns whether there was such a fact. */
bool fact_table_delete(Db *db, int64_t model, const Digest *key);
