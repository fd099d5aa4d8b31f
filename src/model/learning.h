/* What a report does to a model: learning it, relabelling it, and forgetting it. */
#pragma once

#include "base/fact.h"
#include "base/sighting.h"
#include "bayes/score.h"
#include "bayes/verdict.h"
#include "mime/mail.h"
#include "model/models.h"
#include "model/writing/job.h"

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
    Mail *mail;       /* if not NULL, the writer is to find `tokens` in it */
    GArray *facts;    /* if not NULL, these Facts are meant, and `tokens` is empty */
    SyncNote note;    /* saved with the rest, unless its situation is 0 */
    bool trains_site; /* the site's model is to follow the user's */
    bool is_bulk;     /* more will follow, so the commit may wait for them */
    bool is_unscored; /* nobody wants `before` and `after` */
    bool is_rationed; /* it counts against the model's ration of writes */

    /* The rule that decides on the message whatever its score. Only the submitter uses these. */
    FactKind sender_rule;
    bool is_personal_rule;

    /* Set once it is done. Feedback that comes with OUTCOME_IGNORED changes nothing. */
    Outcome outcome;
    bool has_changed_ledger;
    Score before;
    Score after;

    Job job;
    size_t bytes; /* that it holds, roughly; the submitter sets it with `mail` */
} Feedback;

/* Frees `model`, `tokens`, `mail` and `facts`. */
void feedback_clear(Feedback *feedback);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feedback, feedback_clear)

/* Whether it comes from `allow` or `block`. It then has one fact. */
static inline bool feedback_changes_rule(const Feedback *feedback)
{
    return feedback->intent != INTENT_IMPORT && feedback->facts && feedback->facts->len == 1 &&
           fact_is_rule(&g_array_index(feedback->facts, Fact, 0));
}

/* Ends `mail`, and sets the tokens of `feedback` and its report's tokenizer. The test string gets
 * OUTCOME_IGNORED. */
void learning_tokenize(Feedback *feedback, Mail *mail);

/* Whether the writer keeps up so well that it has time to tokenize `bytes` of mail. */
bool learning_has_time_for(Models *models, size_t bytes);

/* Queues `feedback` for the writer. Pass it to learning_wait before freeing it or `lane`. */
void learning_submit(Models *models, Lane *lane, Feedback *feedback);
bool learning_is_done(Models *models, const Feedback *feedback);

/* The bytes in all the feedback that has yet to be passed to learning_wait. */
size_t learning_backlog(const Models *models);

/* Returns once the change is durable, or has failed and changed nothing. */
bool learning_wait(Models *models, Feedback *feedback, GError **error);

/* Queues `feedback`, and takes what it holds. Nobody hears how it went, and it is dropped if the
 * writer is far behind. */
void learning_submit_and_leave(Models *models, Feedback feedback);

/* Erases a model, and sets `erased` to the number of reports that it had. */
bool learning_reset(Models *models, const char *model, int64_t *erased, GError **error);
