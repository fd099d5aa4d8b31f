/* Decides when a model is refitted, and on which thread. Reports and scanning go on meanwhile. */
#pragma once

#include "model/models.h"

typedef enum RefitWhen {
    REFIT_ALWAYS,
    REFIT_IF_DUE,
    REFIT_IF_DUE_AND_QUICK, /* a refit that would take long, or wait, goes to the background */
} RefitWhen;

/* Refits `model` on the caller's thread, or every model if it is NULL. Users' models build on the
 * site's, so those that a refit of the site makes due follow it. Returns how many were refitted, or
 * -1 if any failed. The others are refitted all the same, and the background tries again. */
int refit_now(Models *models, const char *model, RefitWhen when, GError **error);

/* The same with REFIT_IF_DUE, in the background. Failures are logged. */
void refit_in_background(Models *models, const char *model);

/* Makes every refit fail from now on, those in progress too. The models stay due. */
void refit_interrupt_all(Models *models);
