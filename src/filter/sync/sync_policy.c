#include "filter/sync/sync_policy.h"

enum {
    DAY = 24 * 60 * 60,
    KEPT_AGE = 2 * DAY, /* by then, most spam that was read has been deleted or reported */
    /* Until a model knows some of the user's good mail, its opinion only repeats the site's. In
     * Trash the user has had a say as well; in Junk there is nothing but that opinion. */
    HAM_TO_JUDGE_TRASH = 10,
    HAM_TO_JUDGE_JUNK = 50,
};

/* The first is the time that a user has to rescue a message. At the others, a model that has
 * learned more since gets another look at what it left undecided. */
static const uint32_t junk_ages[] = {6 * DAY, 10 * DAY, 16 * DAY, 24 * DAY};
G_STATIC_ASSERT(G_N_ELEMENTS(junk_ages) ==
                SITUATION_LEFT_IN_JUNK_LAST - SITUATION_LEFT_IN_JUNK + 1);

enum { KEEPING_ROLES = 1U << FOLDER_INBOX | 1U << FOLDER_FILED };

static const SituationRules rules[SITUATION_COUNT] = {
    [SITUATION_FILED_UNREAD] = {.stage = 2, .needs_score = true},
    [SITUATION_NEW_IN_JUNK] = {.stage = 1},
    [SITUATION_LEFT_IN_JUNK] = {.stage = 1, .needs_score = true},
    [SITUATION_NEW_IN_TRASH] = {.stage = 2},
    [SITUATION_DELETED_UNREAD] = {.stage = 2, .needs_score = true},
    [SITUATION_MOVED_OUT_OF_JUNK] = {.stage = 3, .corrects = true},
    [SITUATION_MOVED_INTO_JUNK] = {.stage = 3, .corrects = true},
    [SITUATION_WRONG_GUESS] = {.stage = 3, .corrects = true},
};

static Situation at_any_age(Situation situation)
{
    bool is_left = situation >= SITUATION_LEFT_IN_JUNK && situation <= SITUATION_LEFT_IN_JUNK_LAST;
    return is_left ? SITUATION_LEFT_IN_JUNK : situation;
}

SituationRules sync_policy_rules(Situation situation)
{
    return rules[at_any_age(situation)];
}

/* A move shows only when no copy lies anywhere else. */
static bool is_only_kept(const Circumstances *message)
{
    return (message->roles & ~KEEPING_ROLES) == 0 &&
           !(message->sighting.flags & SIGHTING_CALLED_JUNK);
}

static Situation of_reported(const Circumstances *message, const Report *report)
{
    bool is_guess = report->source == SOURCE_INFERRED;
    if (report->source == SOURCE_COMMAND)
        return SITUATION_NONE;
    if (report->label == LABEL_SPAM && !is_only_kept(message))
        return SITUATION_NONE;
    if (report->label == LABEL_SPAM) /* a guess may also have come from Trash */
        return is_guess && !message->was_in_junk ? SITUATION_WRONG_GUESS
                                                 : SITUATION_MOVED_OUT_OF_JUNK;
    if (message->roles == 1U << FOLDER_JUNK)
        return SITUATION_MOVED_INTO_JUNK;
    bool is_disowned =
        message->roles == 1U << FOLDER_TRASH || message->sighting.flags & SIGHTING_CALLED_JUNK;
    return is_guess && is_disowned ? SITUATION_WRONG_GUESS : SITUATION_NONE;
}

static Situation of_kept(const Circumstances *message)
{
    Situation undecided = message->was_opened ? SITUATION_NONE : SITUATION_NEW;
    const Sighting *sighting = &message->sighting;
    if (message->was_in_junk)
        return is_only_kept(message) ? SITUATION_MOVED_OUT_OF_JUNK : undecided;
    if (sighting->flags & SIGHTING_CALLED_JUNK)
        return undecided;
    if (sighting->flags & (SIGHTING_ANSWERED | SIGHTING_FLAGGED))
        return SITUATION_KEPT;
    if (sighting->age < KEPT_AGE)
        return undecided;
    if (sighting->flags & SIGHTING_READ)
        return SITUATION_KEPT;
    return sighting->role == FOLDER_FILED ? SITUATION_FILED_UNREAD : undecided;
}

Situation sync_policy_situation(const Circumstances *message)
{
    const Sighting *sighting = &message->sighting;
    if (sighting->role == FOLDER_SENT)
        return SITUATION_SENT;
    if (message->report)
        return of_reported(message, message->report);
    if (message->is_settled)
        return SITUATION_NONE;
    int64_t known_ham = message->is_trained ? message->own_ham : 0;
    switch (sighting->role) {
    case FOLDER_INBOX:
    case FOLDER_FILED:
        return of_kept(message);
    case FOLDER_JUNK:
        for (size_t look = G_N_ELEMENTS(junk_ages); known_ham >= HAM_TO_JUDGE_JUNK && look-- > 0;)
            if (sighting->age >= junk_ages[look])
                return (Situation)(SITUATION_LEFT_IN_JUNK + look);
        return message->was_opened ? SITUATION_NONE : SITUATION_NEW_IN_JUNK;
    case FOLDER_TRASH:
        /* Good mail is deleted too, so one that was read says nothing. */
        if (known_ham >= HAM_TO_JUDGE_TRASH && !(sighting->flags & ~SIGHTING_CALLED_JUNK))
            return SITUATION_DELETED_UNREAD;
        return message->was_opened ? SITUATION_NONE : SITUATION_NEW_IN_TRASH;
    default:
        return SITUATION_NONE;
    }
}

Decision sync_policy_decide(Situation situation, const Opinion *opinion)
{
    /* What hamsift did not put in Junk, the user or another filter did. */
    bool is_own_verdict = opinion->at_delivery == VERDICT_SPAM;
    switch (at_any_age(situation)) {
    case SITUATION_KEPT:
    case SITUATION_MOVED_OUT_OF_JUNK:
        return DECISION_HAM;
    case SITUATION_FILED_UNREAD: /* perhaps by a rule, which takes spam as well */
        return opinion->verdict == VERDICT_SPAM ? DECISION_LEAVE : DECISION_HAM;
    case SITUATION_NEW_IN_JUNK:
        return is_own_verdict ? DECISION_LEAVE : DECISION_SPAM;
    case SITUATION_LEFT_IN_JUNK:
        return is_own_verdict && opinion->verdict != VERDICT_SPAM ? DECISION_LEAVE : DECISION_SPAM;
    case SITUATION_DELETED_UNREAD:
        return score_probability(opinion->score.log_odds) > THRESHOLDS_DEFAULT.ham ? DECISION_SPAM
                                                                                   : DECISION_LEAVE;
    case SITUATION_MOVED_INTO_JUNK:
        return DECISION_SPAM;
    case SITUATION_WRONG_GUESS:
        return DECISION_TAKE_BACK;
    default:
        return DECISION_LEAVE;
    }
}
