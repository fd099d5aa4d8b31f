/* Refits models. The new weights are found beside the writer, so reports and scanning go on; only
 * putting them in force is a write. Any thread. */
#pragma once

#include "model/writer.h"

typedef struct RefitScheduler RefitScheduler;

/* Starts the background thread, which first looks for models that are due. */
RefitScheduler *refit_scheduler_start(Store *store, Cache *cache, Writer *writer, Method method);

/* Makes every refit fail from now on, those in progress too. They stay due. */
void refit_scheduler_interrupt(RefitScheduler *scheduler);

/* No other thread may be in a call. */
void refit_scheduler_stop(RefitScheduler *scheduler);

/* Models made with another method are due from now on. */
void refit_scheduler_set_method(RefitScheduler *scheduler, Method method);

typedef enum RefitWhen {
    REFIT_ALWAYS,
    REFIT_IF_DUE,
    REFIT_IF_DUE_AND_QUICK, /* one that would take long, or wait, goes to the background */
} RefitWhen;

/* Refits `model` on the caller's thread, or every model if it is NULL. Users' models build on the
 * site's, so those that a refit of the site makes due follow it. Returns how many were refitted, or
 * -1. */
int refit_scheduler_run(RefitScheduler *scheduler, const char *model, RefitWhen when,
                        GError **error);

/* The same with REFIT_IF_DUE, in the background. Failures are logged. */
void refit_scheduler_schedule(RefitScheduler *scheduler, const char *model);
