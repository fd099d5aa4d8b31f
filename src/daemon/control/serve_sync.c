/* The daemon's side of `hamsift sync`. */
#include "base/error.h"
#include "daemon/control/handlers.h"
#include "daemon/control/reply_queue.h"
#include "filter/sync/sync_offer.h"
#include "filter/sync/sync_plan.h"
#include "model/sync_memory.h"

/* A number from 0 to `max`; 0 if it is missing. */
static int64_t number_in(const json_t *object, const char *name, int64_t max)
{
    json_int_t number = json_integer_value(json_object_get(object, name));
    return CLAMP(number, 0, max);
}

static bool check_model(const Request *request, GError **error)
{
    return !is_site_model(request->model) ||
           fail(error, EX_USAGE, "sync is for a user's model, not the site's");
}

static json_t *stages_of(const Situation *situations, size_t count)
{
    json_t *stages = json_array();
    for (int i = 0; i < SYNC_STAGES; i++)
        json_array_append_new(stages, json_array());
    for (size_t i = 0; i < count; i++)
        if (situations[i] != SITUATION_NONE)
            json_array_append_new(
                json_array_get(stages, (size_t)sync_policy_rules(situations[i]).stage),
                json_pack("[i, i]", (int)i, (int)situations[i]));
    return stages;
}

json_t *serve_sync_plan(Request *request, GError **error)
{
    if (request->unread % sizeof(Sighting) != 0 ||
        request->unread > SIGHTINGS_MAX * sizeof(Sighting)) {
        fail(error, EX_DATAERR, "a listing is at most %d entries of %zu bytes", SIGHTINGS_MAX,
             sizeof(Sighting));
        return NULL;
    }
    g_autoptr(GString) bytes =
        check_model(request, error) ? request_read_all(request, error) : NULL;
    if (!bytes)
        return NULL;
    const json_t *assumed = json_object_get(request->fields, "assume");
    SyncListing listing = {
        request->model,
        (const void *)bytes->str,
        bytes->len / sizeof(Sighting),
        request_flag(request, "partial"),
        request_flag(request, "dry_run"),
        {number_in(assumed, "ham", SIGHTINGS_MAX), number_in(assumed, "spam", SIGHTINGS_MAX)},
        .is_rationed = !uid_is_admin(request->peer->uid)};
    g_autofree Situation *situations = g_new(Situation, listing.count);
    if (!sync_plan(filter_models(request->filter), &listing, situations, error))
        return NULL;
    return json_pack("{s:o, s:o}", "user", reply_model_name(request->model), "stages",
                     stages_of(situations, listing.count));
}

static void feed_reader(void *reader, const char *bytes, size_t size)
{
    report_reader_feed(reader, bytes, size);
}

static bool read_received(Request *request, Feedback *feedback, GError **error)
{
    g_auto(ReportReader) reader = {0};
    if (!request_read(request, feed_reader, &reader, error))
        return false;
    feedback->model = g_strdup(request->model);
    return sync_offer_decide(filter_models(request->filter), request->policy, &reader, feedback,
                             error);
}

static bool read_sent(Request *request, Feedback *feedback, GError **error)
{
    SyncNote note = feedback->note;
    if (!serve_read_sent(request, feedback, error))
        return false;
    feedback->note = note;
    return true;
}

static bool read_offer(Request *request, Feedback *feedback, GError **error)
{
    bool is_sent = feedback->note.situation == SITUATION_SENT;
    if (request->unread > 0)
        return (is_sent ? read_sent : read_received)(request, feedback, error);
    /* It is not mail, and need not be opened again. */
    feedback->model = g_strdup(request->model);
    feedback->tokens = tokens_new(0);
    feedback->intent = INTENT_NOTE;
    feedback->outcome = OUTCOME_UNCHANGED;
    feedback->note.situation = is_sent ? SITUATION_SENT : SITUATION_SETTLED;
    return true;
}

json_t *serve_sync_offer(Request *request, GError **error)
{
    const json_t *fields = request->fields;
    g_auto(Feedback) feedback = {
        .note = {json_integer_value(json_object_get(fields, "key")),
                 .role = (FolderRole)number_in(fields, "role", FOLDER_UNCLEAR),
                 .situation =
                     (int)number_in(fields, "situation", SITUATION_COUNT) % SITUATION_COUNT},
    };
    if (feedback.note.situation == SITUATION_NONE) {
        fail(error, EX_DATAERR, "give the message's situation from a plan");
        return NULL;
    }
    if (!check_model(request, error) || !request_has_room(request, error) ||
        !read_offer(request, &feedback, error))
        return NULL;
    if (request_flag(request, "dry_run"))
        return json_pack("{s:s, s:s}", "result", outcome_names[feedback.outcome], "label",
                         label_names[feedback.report.label]);
    reply_queue_submit(request, feedback, false);
    feedback = (Feedback){0};
    return NULL;
}

json_t *serve_sync_done(Request *request, GError **error)
{
    /* A login's own run must not hide from `hamsift doctor` that the site's has stopped. */
    if (!peer_is_trusted(request->peer, request->policy))
        return json_object();
    return sync_memory_record_run(filter_models(request->filter), request->model,
                                  number_in(request->fields, "failures", G_MAXINT32), error)
               ? json_object()
               : NULL;
}
