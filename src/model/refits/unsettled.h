/* The models that a long run of changes has touched. Their refits wait for the end of the run,
 * since each would soon be out of date again. One thread at a time. */
#pragma once

#include "model/refits/refit_scheduler.h"

typedef struct Unsettled Unsettled;

Unsettled *unsettled_new(Models *models);

/* Calls unsettled_hand_over first. */
void unsettled_free(Unsettled *unsettled);

void unsettled_note(Unsettled *unsettled, const char *model, RefitWhen when);
void unsettled_note_reset(Unsettled *unsettled, const char *model);

/* Refits the models on the caller's thread. Returns how many were refitted, or -1. */
int unsettled_refit(Unsettled *unsettled, GError **error);

/* Leaves the refits that are due to the background thread. The site's model is refitted at once if
 * that is quick. */
void unsettled_hand_over(Unsettled *unsettled);
