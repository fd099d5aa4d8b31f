/* What a report does to a model: learning it, relabelling it, forgetting it, and making room. */
#pragma once

#include "bayes/score.h"
#include "model/job.h"
#include "model/models.h"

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

/* A request to learn or forget one message, and what came of it. */
typedef struct Feedback {
    Intent intent;
    char *model;
    Report report; /* its id and weight are not used */
    Tokens *tokens;
    bool trains_site; /* the site's model is to follow the user's */
    bool is_bulk;     /* more will follow, so the commit may wait for them */

    /* Set once it is done. Feedback that comes with OUTCOME_IGNORED changes nothing. */
    Outcome outcome;
    Score before;
    Score after;

    Job job;
} Feedback;

/* Frees `model` and `tokens`. */
void feedback_clear(Feedback *feedback);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feedback, feedback_clear)

/* Queues `feedback` for the writer. Pass it to learning_wait before freeing it or `lane`. */
void learning_submit(Models *models, Lane *lane, Feedback *feedback);
bool learning_is_done(Models *models, const Feedback *feedback);

/* Returns once the change is durable, or has failed and changed nothing. */
bool learning_wait(Models *models, Feedback *feedback, GError **error);

/* Erases a model, and sets `erased` to the number of reports that it had. */
bool learning_reset(Models *models, const char *model, int64_t *erased, GError **error);
