/* What `hamsift sync` learns from a mailbox. Pure functions; docs/sync.md tells users the same.
 *
 * It takes two steps, because opening a message is dear. Each run finds every message's situation
 * from its folder, flags and age. A message is opened when that changes, and only then is there a
 * decision on it. */
#pragma once

#include "base/report.h"
#include "base/sighting.h"
#include "bayes/score.h"
#include "bayes/verdict.h"

/* These numbers are stored. */
typedef enum Situation {
    SITUATION_NONE,    /* no reason to open it */
    SITUATION_SETTLED, /* only in a note: it has been learned, reported or forgotten */
    SITUATION_NEW,     /* it says nothing yet, but must be recognised if it has moved */
    SITUATION_SENT,
    SITUATION_KEPT,
    SITUATION_FILED_UNREAD,
    SITUATION_NEW_IN_JUNK,
    SITUATION_LEFT_IN_JUNK, /* this and the next three: one for each age at which it is looked at */
    SITUATION_LEFT_IN_JUNK_LAST = SITUATION_LEFT_IN_JUNK + 3,
    SITUATION_NEW_IN_TRASH,
    SITUATION_DELETED_UNREAD,
    /* In these three, where the message lies contradicts what was believed of it. */
    SITUATION_MOVED_OUT_OF_JUNK,
    SITUATION_MOVED_INTO_JUNK,
    SITUATION_WRONG_GUESS,
    SITUATION_COUNT,
} Situation;

enum { SYNC_STAGES = 4 };

typedef struct SituationRules {
    int stage;        /* each stage is learned, and the model refitted, before the next is opened */
    bool needs_score; /* for its decision */
    bool corrects;    /* it may replace a report */
} SituationRules;

SituationRules sync_policy_rules(Situation situation);

/* What is known of a message without opening it. */
typedef struct Circumstances {
    Sighting sighting;
    int64_t own_ham; /* the user's reports of good mail */
    bool is_trained; /* the user gets verdicts */

    bool was_opened;      /* in this folder. If not, the rest is unknown and is zero */
    bool is_settled;      /* the decision on it is final, unless it moves */
    const Report *report; /* the ledger's, or NULL */
    unsigned roles;       /* bit N is set if a copy lies in a folder whose role is N */
    bool was_in_junk;     /* a copy is there, or was at an earlier run */
} Circumstances;

Situation sync_policy_situation(const Circumstances *message);

typedef enum Decision {
    DECISION_LEAVE,
    DECISION_HAM,
    DECISION_SPAM,
    DECISION_TAKE_BACK, /* an inferred report */
} Decision;

/* What is known of a message once it is open. */
typedef struct Opinion {
    Verdict at_delivery; /* in its X-Hamsift field; VERDICT_UNSCANNED if it has none */

    /* These are set only if the situation needs a score. */
    Score score; /* as a scan would give it now */
    Verdict verdict;
    Acquaintance acquaintance;
} Opinion;

Decision sync_policy_decide(Situation situation, const Opinion *opinion);
