#include "daemon/control/reply_queue.h"

#include "base/protocol.h"
#include "daemon/control/handlers.h"
#include "daemon/control/peer_log.h"
#include "filter/scan.h"

/* What one connection may have waiting for the writer. */
enum { PENDING_MAX = 3072, PENDING_BYTES_MAX = 12 * 1024 * 1024 };

typedef struct Pending {
    Job job;
    Feedback feedback;
    Policy *policy;
    bool is_submitted;
    bool is_part; /* more lines of its request's reply follow */
} Pending;

struct Reports {
    Filter *filter;
    const Peer *peer;
    Channel *channel;
    Lane lane;
    GQueue pending;
    size_t pending_bytes;
    GHashTable *unsettled; /* models changed in bulk, to the RefitWhen that they need */
    size_t bulk_count;     /* since the last line in the log */
    bool has_logged_failure;
    bool is_client_gone;
};

Reports *reports_new(Filter *filter, const Peer *peer, Channel *channel)
{
    Reports *reports = g_new(Reports, 1);
    *reports = (Reports){filter, peer, channel,
                         .unsettled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return reports;
}

bool reports_are_pending(const Reports *reports)
{
    return reports->pending.length > 0;
}

static void refit_after_single(Reports *reports, Pending *pending)
{
    Feedback *feedback = &pending->feedback;
    Filter *filter = reports->filter;
    const char *const models[] = {feedback->max_site_reports ? SITE_MODEL : NULL, feedback->model};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        /* The report itself is durable, and a refit that fails stays due. */
        if (!models[i] ||
            refit_scheduler_run(filter->scheduler, models[i], REFIT_IF_DUE_AND_QUICK, NULL) <= 0)
            continue;
        g_auto(Scan) scan = {filter->cache, pending->policy, .tokens = feedback->tokens};
        if (scan_look(&scan, feedback->model, NULL))
            feedback->after = view_score(feedback->tokens, &scan.user, &scan.site);
    }
}

static void note_change(Reports *reports, Pending *pending)
{
    const Feedback *feedback = &pending->feedback;
    if (pending->job.is_patient) {
        RefitWhen when = feedback->intent == INTENT_IMPORT ? REFIT_ALWAYS : REFIT_IF_DUE;
        g_hash_table_insert(reports->unsettled, g_strdup(feedback->model), GINT_TO_POINTER(when));
        if (feedback->max_site_reports)
            g_hash_table_insert(reports->unsettled, g_strdup(SITE_MODEL), GINT_TO_POINTER(when));
        reports->bulk_count++;
        return;
    }
    refit_after_single(reports, pending);
    log_for_peer(reports->peer, pending->policy, G_LOG_LEVEL_MESSAGE, "report=%s result=%s for %s",
                 feedback->intent == INTENT_FORGET ? "forget" : label_names[feedback->report.label],
                 outcome_names[feedback->outcome], model_title(feedback->model));
}

static json_t *conclude(Reports *reports, Pending *pending)
{
    const Feedback *feedback = &pending->feedback;
    g_autoptr(GError) error = NULL;
    if (pending->is_submitted && !writer_wait(reports->filter->writer, &pending->job, &error)) {
        metrics_count_fault(reports->filter->metrics, FAULT_CONTROL);
        if (!reports->has_logged_failure)
            log_for_peer(reports->peer, pending->policy, G_LOG_LEVEL_WARNING,
                         "a report for %s failed: %s", model_title(feedback->model),
                         error->message);
        reports->has_logged_failure = true;
        return reply_error(error);
    }
    Outcome outcome = feedback->outcome;
    metrics_count_outcome(reports->filter->metrics, outcome);
    if (outcome == OUTCOME_LEARNED || outcome == OUTCOME_RELABELLED || outcome == OUTCOME_FORGOTTEN)
        note_change(reports, pending);
    Rules rules = policy_rules(pending->policy, feedback->model);
    bool is_gtube = outcome == OUTCOME_IGNORED;
    Ruling before = is_gtube ? ruling_gtube(&rules) : ruling_of(feedback->before, &rules);
    Ruling after = is_gtube ? before : ruling_of(feedback->after, &rules);
    return json_pack("{s:s, s:o, s:{s:s, s:f}, s:{s:s, s:f}}", "result", outcome_names[outcome],
                     "user", reply_model_name(feedback->model), "before", "verdict",
                     verdict_names[before.verdict], "score", before.score, "after", "verdict",
                     verdict_names[after.verdict], "score", after.score);
}

static void answer_first(Reports *reports)
{
    Pending *pending = g_queue_pop_head(&reports->pending);
    g_autoptr(json_t) reply = conclude(reports, pending);
    if (pending->is_part)
        json_object_set_new(reply, "more", json_true());
    channel_set_timeout(reports->channel, PROTOCOL_TIMEOUT_SECONDS);
    if (!reports->is_client_gone)
        reports->is_client_gone = !channel_write_object(reports->channel, reply, NULL);
    reports->pending_bytes -= tokens_packed_size(pending->feedback.tokens);
    feedback_clear(&pending->feedback);
    policy_unref(pending->policy);
    g_free(pending);
}

bool reports_answer_all(Reports *reports)
{
    while (reports_are_pending(reports))
        answer_first(reports);
    return !reports->is_client_gone;
}

static void log_bulk(Reports *reports)
{
    g_autoptr(Policy) policy = filter_policy(reports->filter);
    if (reports->bulk_count > 0)
        log_for_peer(reports->peer, policy, G_LOG_LEVEL_MESSAGE, "changed %zu reports in bulk",
                     reports->bulk_count);
    reports->bulk_count = 0;
}

void reports_free(Reports *reports)
{
    reports->is_client_gone = true;
    reports_answer_all(reports);
    log_bulk(reports);
    GHashTableIter unsettled;
    g_hash_table_iter_init(&unsettled, reports->unsettled);
    for (void *model; g_hash_table_iter_next(&unsettled, &model, NULL);)
        refit_scheduler_schedule(reports->filter->scheduler, model);
    g_hash_table_unref(reports->unsettled);
    g_free(reports);
}

static void run_feedback(Batch *batch, void *feedback)
{
    learning_apply(batch, feedback);
}

static bool must_answer_first(Reports *reports)
{
    const Pending *first = g_queue_peek_head(&reports->pending);
    return first &&
           (reports->pending.length > PENDING_MAX || reports->pending_bytes > PENDING_BYTES_MAX ||
            !first->job.is_patient || writer_has_done(reports->filter->writer, &first->job));
}

void reports_submit(Request *request, Feedback feedback)
{
    Reports *reports = request->reports;
    const Settings *settings = policy_settings(request->policy);
    feedback.max_reports =
        is_site_model(feedback.model) ? settings->max_site_reports : settings->max_user_reports;
    if (feedback.intent != INTENT_IMPORT && policy_trains_site(request->policy, feedback.model))
        feedback.max_site_reports = settings->max_site_reports;
    Pending *pending = g_new(Pending, 1);
    bool is_part = feedback.intent != INTENT_IMPORT && request_flag(request, "attached");
    *pending = (Pending){
        .job = {run_feedback, &pending->feedback,
                .is_patient = is_part || request_flag(request, "bulk")},
        .feedback = feedback,
        .policy = policy_ref(request->policy),
        .is_submitted = feedback.outcome != OUTCOME_IGNORED,
        .is_part = is_part,
    };
    g_queue_push_tail(&reports->pending, pending);
    reports->pending_bytes += tokens_packed_size(feedback.tokens);
    if (pending->is_submitted)
        writer_submit(reports->filter->writer, &reports->lane, &pending->job);
    while (must_answer_first(reports))
        answer_first(reports);
    request->is_broken |= reports->is_client_gone;
}

json_t *serve_settle(Request *request, GError **error)
{
    Reports *reports = request->reports;
    log_bulk(reports);
    /* The site's model has the empty name, so it goes first, and the others can build on it. */
    g_autoptr(GList) models =
        g_list_sort(g_hash_table_get_keys(reports->unsettled), (GCompareFunc)g_strcmp0);
    int total = 0;
    for (const GList *model = models; model; model = model->next) {
        RefitWhen when = GPOINTER_TO_INT(g_hash_table_lookup(reports->unsettled, model->data));
        int count = refit_scheduler_run(request->filter->scheduler, model->data, when, error);
        if (count < 0) {
            g_prefix_error(error, "the reports are saved, but a refit has to wait: ");
            return NULL;
        }
        total += count;
    }
    g_hash_table_remove_all(reports->unsettled);
    return json_pack("{s:i}", "refitted", total);
}
