/* What a report does to a model. These run inside a batch, on the writer's thread. */
#pragma once

#include "model/write_batch.h"

/* A model may hold this many tokens for each report of its limit, so that huge messages cannot take
 * much more room than ordinary ones. */
enum { TOKENS_PER_REPORT_MAX = 2000 };

typedef enum Intent {
    INTENT_REPORT,
    INTENT_IMPORT, /* a report, unless the ledger has a later one on the message */
    INTENT_FORGET,
} Intent;

typedef enum Outcome {
    OUTCOME_LEARNED,
    OUTCOME_RELABELLED,
    OUTCOME_UNCHANGED,
    OUTCOME_FORGOTTEN,
    OUTCOME_UNKNOWN, /* there was nothing to forget */
    OUTCOME_IGNORED, /* the test string is never learned */
    OUTCOME_COUNT,
} Outcome;

extern const char *const outcome_names[OUTCOME_COUNT];

typedef struct Feedback {
    Intent intent;
    char *model;
    Report report; /* its id and weight are not used */
    Tokens *tokens;
    int64_t max_reports;      /* for `model` */
    int64_t max_site_reports; /* 0 unless the site's model is to learn it too */

    /* Set by learning_apply. */
    Outcome outcome;
    Score before;
    Score after;
} Feedback;

void feedback_clear(Feedback *feedback);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feedback, feedback_clear)

void learning_apply(Batch *batch, Feedback *feedback);

/* Erases a model, and returns how many reports it had. Nothing may follow it in the batch. */
int64_t learning_reset(Batch *batch, const char *model);

/* These two follow a cluster, so they trim nothing and put nothing into the outbox.
 *
 * Makes the ledger hold exactly this report, or none on its message if `tokens` is NULL. Returns
 * whether that was a change. */
bool learning_adopt(Batch *batch, const char *model, Report report, const Tokens *tokens);

/* Erases a model, but for the reports in the outbox: the cluster will put those after the reset. */
void learning_adopt_reset(Batch *batch, const char *model);

/* The weight with which the model, as it now stands, must count a report that it does not count. */
uint32_t learning_weigh(Batch *batch, const char *model, const Report *report);
