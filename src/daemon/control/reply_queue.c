#include "daemon/control/reply_queue.h"

#include "base/protocol.h"
#include "daemon/control/handlers.h"
#include "daemon/control/peer_log.h"
#include "filter/intake.h"

struct ReplyQueue {
    Filter *filter;
    const Peer *peer;
    Channel *channel;
    Intake *intake;
    size_t bulk_count; /* since the last line in the log */
    bool has_logged_failure;
    bool is_client_gone;
};

ReplyQueue *reply_queue_new(Filter *filter, const Peer *peer, Channel *channel)
{
    ReplyQueue *queue = g_new(ReplyQueue, 1);
    *queue = (ReplyQueue){filter, peer, channel, .intake = intake_new(filter)};
    return queue;
}

bool reply_queue_is_empty(const ReplyQueue *queue)
{
    return intake_is_empty(queue->intake);
}

static void log_receipt(ReplyQueue *queue, const Receipt *receipt)
{
    const Feedback *feedback = &receipt->feedback;
    if (receipt->error && !queue->has_logged_failure)
        log_for_peer(queue->peer, receipt->policy, G_LOG_LEVEL_WARNING,
                     "a report for %s failed: %s", model_title(feedback->model),
                     receipt->error->message);
    else if (feedback->has_changed_ledger && feedback->is_bulk)
        queue->bulk_count++;
    else if (feedback->has_changed_ledger)
        log_for_peer(
            queue->peer, receipt->policy, G_LOG_LEVEL_MESSAGE, "report=%s result=%s for %s",
            feedback->intent == INTENT_FORGET ? "forget" : label_names[feedback->report.label],
            outcome_names[feedback->outcome], model_title(feedback->model));
    queue->has_logged_failure |= receipt->error != NULL;
}

static void log_bulk(ReplyQueue *queue)
{
    g_autoptr(Policy) policy = filter_policy(queue->filter);
    if (queue->bulk_count > 0)
        log_for_peer(queue->peer, policy, G_LOG_LEVEL_MESSAGE, "changed %zu reports in bulk",
                     queue->bulk_count);
    queue->bulk_count = 0;
}

static json_t *verdict_and_score(const Ruling *ruling)
{
    return json_pack("{s:s, s:f}", "verdict", verdict_names[ruling->verdict], "score",
                     ruling->score);
}

/* The sender rule that gives the message another verdict than its new score would, or NULL. */
static json_t *overruling(const Receipt *receipt)
{
    const Feedback *feedback = &receipt->feedback;
    if (feedback->sender_rule == FACT_NONE || feedback->outcome == OUTCOME_IGNORED)
        return NULL;
    Ruling by_rule =
        ruling_by_sender(feedback->sender_rule, feedback->is_personal_rule, &(Rules){0});
    return by_rule.verdict == receipt->after.verdict
               ? NULL
               : json_pack("{s:s, s:s}", "rule", fact_rules[by_rule.sender_rule].name, "model",
                           ruling_model_name(&by_rule));
}

static json_t *reply_to(const Peer *peer, const Receipt *receipt)
{
    if (receipt->error)
        return reply_error(receipt->error);
    if (feedback_changes_rule(&receipt->feedback))
        return serve_changed_rule(peer, receipt->policy, &receipt->feedback);
    const Report *report = &receipt->feedback.report;
    bool is_guess = report->source == SOURCE_INFERRED && receipt->feedback.intent == INTENT_REPORT;
    bool has_scores = !receipt->feedback.is_unscored;
    return json_pack(
        "{s:s, s:s*, s:o, s:o*, s:o*, s:o*}", "result", outcome_names[receipt->feedback.outcome],
        "label", is_guess ? label_names[report->label] : NULL, "user",
        reply_model_name(receipt->feedback.model), "before",
        has_scores ? verdict_and_score(&receipt->before) : NULL, "after",
        has_scores ? verdict_and_score(&receipt->after) : NULL, "overruled", overruling(receipt));
}

static void answer_oldest(ReplyQueue *queue)
{
    g_autoptr(Receipt) receipt = intake_collect(queue->intake);
    log_receipt(queue, receipt);
    g_autoptr(json_t) reply = reply_to(queue->peer, receipt);
    bool is_part = receipt->tag;
    if (is_part)
        json_object_set_new(reply, "more", json_true());
    channel_set_timeout(queue->channel, PROTOCOL_TIMEOUT_SECONDS);
    if (!queue->is_client_gone)
        queue->is_client_gone = !channel_write_object(queue->channel, reply, NULL);
}

bool reply_queue_answer_all(ReplyQueue *queue)
{
    while (!reply_queue_is_empty(queue))
        answer_oldest(queue);
    return !queue->is_client_gone;
}

void reply_queue_free(ReplyQueue *queue)
{
    queue->is_client_gone = true;
    reply_queue_answer_all(queue);
    log_bulk(queue);
    intake_free(queue->intake);
    g_free(queue);
}

void reply_queue_submit(Request *request, Feedback feedback, bool is_part)
{
    ReplyQueue *queue = request->replies;
    feedback.is_bulk = is_part || request_flag(request, "bulk");
    feedback.is_unscored = request_flag(request, "unscored");
    feedback.is_rationed = !uid_is_admin(queue->peer->uid);
    if (feedback.intent != INTENT_IMPORT && queue->peer->login)
        report_set_reporter(&feedback.report, queue->peer->login);
    intake_submit(queue->intake, request->policy, feedback, is_part);
    while (intake_wants_collecting(queue->intake))
        answer_oldest(queue);
    request->is_broken |= queue->is_client_gone;
}

json_t *serve_settle(Request *request, GError **error)
{
    log_bulk(request->replies);
    channel_flush(request->channel, NULL); /* the reports' replies need not wait for the refits */
    int count = intake_settle(request->replies->intake, error);
    return count < 0 ? NULL : json_pack("{s:i}", "refitted", count);
}
