#include "filter/intake.h"

#include "model/refits/unsettled.h"

enum {
    /* What one client may have waiting for the writer. */
    PENDING_MAX = 3072,
    PENDING_BYTES_MAX = 12 * 1024 * 1024,
    /* Once all clients together have this much waiting, each may have only a small share of it. */
    BACKLOG_BYTES_MAX = 2 * PENDING_BYTES_MAX,
    BACKLOG_SHARE = BACKLOG_BYTES_MAX / 100,
};

struct Intake {
    Models *models;
    Metrics *metrics;
    TrackRecord *track_record;
    Lane lane;
    GQueue pending; /* of Receipt */
    size_t pending_bytes;
    Unsettled *unsettled;
};

Intake *intake_new(Filter *filter)
{
    Intake *intake = g_new(Intake, 1);
    *intake = (Intake){filter_models(filter), filter_metrics(filter), filter_track_record(filter),
                       .unsettled = unsettled_new(filter_models(filter))};
    return intake;
}

void intake_free(Intake *intake)
{
    g_assert(intake_is_empty(intake));
    unsettled_free(intake->unsettled);
    g_free(intake);
}

void intake_submit(Intake *intake, Policy *policy, Feedback feedback, int tag)
{
    feedback.trains_site =
        feedback.intent != INTENT_IMPORT && policy_trains_site(policy, feedback.model);
    Receipt *receipt = g_new(Receipt, 1);
    *receipt = (Receipt){feedback, policy_ref(policy), .tag = tag};
    g_queue_push_tail(&intake->pending, receipt);
    learning_submit(intake->models, &intake->lane, &receipt->feedback);
    intake->pending_bytes += receipt->feedback.bytes;
}

bool intake_is_empty(const Intake *intake)
{
    return intake->pending.length == 0;
}

bool intake_wants_collecting(const Intake *intake)
{
    if (intake_is_empty(intake))
        return false;
    const Receipt *oldest = intake->pending.head->data;
    size_t bytes_max =
        learning_backlog(intake->models) > BACKLOG_BYTES_MAX ? BACKLOG_SHARE : PENDING_BYTES_MAX;
    return intake->pending.length > PENDING_MAX || intake->pending_bytes > bytes_max ||
           !oldest->feedback.is_bulk || learning_is_done(intake->models, &oldest->feedback);
}

void receipt_free(Receipt *receipt)
{
    feedback_clear(&receipt->feedback);
    policy_unref(receipt->policy);
    g_clear_error(&receipt->error);
    g_free(receipt);
}

static void see_to_refit(Intake *intake, Feedback *feedback, const char *model)
{
    if (feedback->is_bulk) {
        unsettled_note(intake->unsettled, model,
                       feedback->intent == INTENT_IMPORT ? REFIT_ALWAYS : REFIT_IF_DUE);
        return;
    }
    /* A failure is not the report's: that is durable, and the refit stays due. */
    g_auto(Evidence) evidence = {.tokens = feedback->tokens};
    if (refit_now(intake->models, model, REFIT_IF_DUE_AND_QUICK, NULL) > 0 &&
        models_look_up(intake->models, feedback->model, &evidence, NULL))
        feedback->after = score_of(&evidence);
}

Receipt *intake_collect(Intake *intake)
{
    Receipt *receipt = g_queue_pop_head(&intake->pending);
    Feedback *feedback = &receipt->feedback;
    intake->pending_bytes -= feedback->bytes;
    if (!learning_wait(intake->models, feedback, &receipt->error)) {
        metrics_count_fault(intake->metrics, FAULT_CONTROL);
        return receipt;
    }
    Outcome outcome = feedback->outcome;
    if (!feedback_changes_rule(feedback))
        metrics_count_outcome(intake->metrics, outcome);
    if (feedback->has_changed_ledger && feedback->trains_site)
        see_to_refit(intake, feedback, SITE_MODEL);
    if (feedback->has_changed_ledger)
        see_to_refit(intake, feedback, feedback->model);
    Rules rules = policy_rules(receipt->policy, feedback->model);
    bool is_gtube = outcome == OUTCOME_IGNORED;
    receipt->before = is_gtube ? ruling_gtube(&rules) : ruling_of(feedback->before, &rules);
    receipt->after = is_gtube ? receipt->before : ruling_of(feedback->after, &rules);
    track_record_count_report(intake->track_record, receipt->policy, feedback,
                              receipt->before.verdict);
    return receipt;
}

int intake_settle(Intake *intake, GError **error)
{
    int count = unsettled_refit(intake->unsettled, error);
    if (count < 0)
        g_prefix_error(error, "the reports are saved, but a refit has to wait: ");
    return count;
}
