#include "filter/sync/sync_offer.h"

#include "filter/ruling.h"
#include "filter/sync/sync_policy.h"
#include "model/sync_memory.h"
#include "senders/correspondents.h"

static bool add_score(Models *models, const Policy *policy, Mail *mail, const Feedback *feedback,
                      Opinion *opinion, GError **error)
{
    g_auto(Evidence) evidence = {.tokens = feedback->tokens};
    Sender *sender = sender_of(mail, policy);
    bool has_looked = models_look_up(models, feedback->model, &evidence, error) &&
                      correspondents_look_up(models, feedback->model, sender, policy,
                                             &evidence.acquaintance, error);
    sender_free(sender);
    if (!has_looked)
        return false;
    Rules rules = policy_rules(policy, feedback->model);
    opinion->score = score_of(&evidence);
    opinion->verdict = ruling_of(opinion->score, &rules).verdict;
    opinion->acquaintance = evidence.acquaintance;
    return true;
}

static void carry_out(Decision decision, Standing standing, Feedback *feedback)
{
    if (decision == DECISION_TAKE_BACK) {
        feedback->intent = INTENT_FORGET;
        feedback->outcome = OUTCOME_FORGOTTEN;
    } else if (decision != DECISION_LEAVE) {
        feedback->intent = INTENT_REPORT;
        feedback->outcome = standing == STANDING_REPORTED ? OUTCOME_RELABELLED : OUTCOME_LEARNED;
        feedback->report.label = decision == DECISION_SPAM ? LABEL_SPAM : LABEL_HAM;
        feedback->note.situation = SITUATION_SETTLED;
    }
}

bool sync_offer_decide(Models *models, const Policy *policy, ReportReader *reader,
                       Feedback *feedback, GError **error)
{
    Situation situation = (Situation)feedback->note.situation;
    SituationRules rules = sync_policy_rules(situation);
    Opinion opinion = {.at_delivery = report_reader_end(reader, feedback)};
    bool is_gtube = feedback->outcome == OUTCOME_IGNORED;
    feedback->note.digest = feedback->report.digest;
    feedback->report.source = SOURCE_INFERRED;
    feedback->intent = INTENT_NOTE;
    feedback->outcome = OUTCOME_UNCHANGED;
    Standing standing;
    if (!sync_memory_standing(models, feedback->model, &feedback->report.digest, &standing, error))
        return false;
    if (is_gtube || standing == STANDING_FORGOTTEN ||
        (standing == STANDING_REPORTED && !rules.corrects)) {
        feedback->note.situation = SITUATION_SETTLED;
        return true;
    }
    if (rules.needs_score && !add_score(models, policy, reader->mail, feedback, &opinion, error))
        return false;
    carry_out(sync_policy_decide(situation, &opinion), standing, feedback);
    return true;
}
