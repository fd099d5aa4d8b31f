/* What a report does to a model: learning it, relabelling it, and forgetting it. */
#pragma once

#include "base/fact.h"
#include "base/sighting.h"
#include "bayes/score.h"
#include "bayes/verdict.h"
#include "model/job.h"
#include "model/models.h"

typedef enum Intent {
    INTENT_REPORT,
    INTENT_IMPORT, /* a report, unless the ledger has a later one on the message */
    INTENT_FORGET,
    INTENT_NOTE, /* only save the note */
} Intent;

typedef enum Outcome {
    OUTCOME_LEARNED,
    OUTCOME_RELABELLED,
    OUTCOME_UNCHANGED, /* the message keeps the label that it had */
    OUTCOME_FORGOTTEN,
    OUTCOME_UNKNOWN, /* there was nothing to forget */
    OUTCOME_IGNORED, /* the test string is never learned */
    OUTCOME_COUNT,
} Outcome;

extern const char *const outcome_names[OUTCOME_COUNT];

/* What a reported message shows of how it was judged when it came. */
typedef struct Arrival {
    uint64_t id_hash; /* this and `is_flagged` are as in mime/kept_mail.h */
    Verdict verdict;
    bool has_verdict; /* in an X-Hamsift field */
    bool is_flagged;
} Arrival;

/* A request to learn or forget one message or some facts, and what came of it. */
typedef struct Feedback {
    Intent intent;
    char *model;
    Report report; /* its id and weight are not used */
    Tokens *tokens;
    Arrival arrival;
    GArray *facts;    /* if not NULL, these Facts are meant, and `tokens` is empty */
    SyncNote note;    /* saved with the rest, unless its situation is 0 */
    bool trains_site; /* the site's model is to follow the user's */
    bool is_bulk;     /* more will follow, so the commit may wait for them */
    bool is_rationed; /* it counts against the model's ration of writes */

    /* Set once it is done. Feedback that comes with OUTCOME_IGNORED changes nothing. */
    Outcome outcome;
    bool has_changed_ledger;
    Score before;
    Score after;

    Job job;
} Feedback;

/* Frees `model`, `tokens` and `facts`. */
void feedback_clear(Feedback *feedback);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feedback, feedback_clear)

/* Queues `feedback` for the writer. Pass it to learning_wait before freeing it or `lane`. */
void learning_submit(Models *models, Lane *lane, Feedback *feedback);
bool learning_is_done(Models *models, const Feedback *feedback);

/* The bytes of tokens in all the feedback that has yet to be passed to learning_wait. */
size_t learning_backlog(const Models *models);

/* Returns once the change is durable, or has failed and changed nothing. */
bool learning_wait(Models *models, Feedback *feedback, GError **error);

/* Queues `feedback`, and takes what it holds. Nobody hears how it went, and it is dropped if the
 * writer is far behind. */
void learning_submit_and_leave(Models *models, Feedback feedback);

/* Erases a model, and sets `erased` to the number of reports that it had. */
bool learning_reset(Models *models, const char *model, int64_t *erased, GError **error);
