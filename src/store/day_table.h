/* Numbered counters for each day and model. `model` is digest_of_text of a model's name, and a day
 * is counted from 1970. */
#pragma once

#include "base/report.h"
#include "store/db.h"

/* A counter never falls below 0. For a user who has no model, this does nothing. */
void day_table_add(Db *db, int day, const Digest *model, int counter, int64_t change);

/* `name` is NULL if the model no longer exists. */
typedef void DayVisitor(void *context, int day, const char *name, int counter, int64_t count);

/* Visits one day's counters of `model` or, with NULL, of all models. */
void day_table_visit(Db *db, int day, const Digest *model, DayVisitor *visit, void *context);

void day_table_expire(Db *db, int first_day_to_keep);
void day_table_erase(Db *db, const Digest *model);
