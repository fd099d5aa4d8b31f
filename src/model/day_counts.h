/* Numbered counters for each day and model. They gather in memory, and a thread of their own has
 * them saved every few seconds, so counting never waits for a write. Any thread. */
#pragma once

#include "model/models.h"
#include "store/day_table.h"

typedef struct DayCounts DayCounts;

DayCounts *day_counts_start(Models *models);

/* Saves what has gathered. No other thread may be in a call. */
void day_counts_stop(DayCounts *counts);

/* The number of the local date, counted from 1970. */
int day_counts_today(void);

/* Name only models that exist, and the site's. */
void day_counts_add(DayCounts *counts, int day, const char *model, int counter, int change);

/* Visits the counters of `model`, or with NULL of all models, from `first_day` to `last_day`. A
 * counter can come in two parts, of which one may be negative. */
bool day_counts_visit(DayCounts *counts, const char *model, int first_day, int last_day,
                      DayVisitor *visit, void *context, GError **error);

/* Drops what has gathered for a model that is being erased. */
void day_counts_forget(DayCounts *counts, const char *model);
