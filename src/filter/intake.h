/* Takes in one client's reports: hands them to the models, sees to the refits that they make due,
 * and tells what came of each, in order. Many can be under way at once, and they then share
 * commits. One thread at a time. */
#pragma once

#include "filter/filter.h"
#include "filter/ruling.h"

typedef struct Intake Intake;

Intake *intake_new(Filter *filter);

/* Every report must have been collected. Refits that are due are left to the background. */
void intake_free(Intake *intake);

/* Takes what `feedback` holds. `policy` decides whether the site learns it too. `tag` is the
 * caller's, and comes back in the receipt. */
void intake_submit(Intake *intake, Policy *policy, Feedback feedback, int tag);

bool intake_is_empty(const Intake *intake);

/* Whether to collect a report before submitting another: the oldest is done or is not part of a
 * bulk, or too much is under way. */
bool intake_wants_collecting(const Intake *intake);

typedef struct Receipt {
    Feedback feedback;
    Policy *policy;
    int tag;
    GError *error; /* if set, nothing was learned, and the rest is not set */
    Ruling before;
    Ruling after;
} Receipt;

void receipt_free(Receipt *receipt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Receipt, receipt_free)

/* Waits until the oldest report is durable and in force, or has failed. */
Receipt *intake_collect(Intake *intake);

/* Runs the refits that the reports in bulk have made due. Returns how many there were, or -1. */
int intake_settle(Intake *intake, GError **error);
