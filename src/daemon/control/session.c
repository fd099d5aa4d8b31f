#include "daemon/control/session.h"

#include "base/error.h"
#include "base/protocol.h"
#include "daemon/control/handlers.h"
#include "daemon/control/peer_log.h"
#include "daemon/control/reply_queue.h"

/* How long a client in the middle of a bulk may pause before what it sent is committed. */
enum { BULK_PAUSE_MS = 5 };

/* After a failure here there is no telling where the next request starts. */
static bool read_frame(Request *request, GError **error)
{
    request->fields = channel_read_object(request->channel, PROTOCOL_REQUEST_MAX, error);
    if (!request->fields)
        return false;
    if (json_integer_value(json_object_get(request->fields, "version")) != PROTOCOL_VERSION)
        return fail(error, EX_PROTOCOL, "this daemon speaks version %d of the control protocol",
                    PROTOCOL_VERSION);
    const json_t *size = json_object_get(request->fields, "size");
    if ((size && !json_is_integer(size)) || json_integer_value(size) < 0)
        return fail(error, EX_PROTOCOL, "\"size\" must be a number of bytes");
    if (json_integer_value(size) > PROTOCOL_MESSAGE_MAX)
        return fail(error, EX_DATAERR, "the message is larger than the limit of %d bytes",
                    PROTOCOL_MESSAGE_MAX);
    request->unread = (size_t)json_integer_value(size);
    return true;
}

static bool admit(Request *request, const Command *command, GError **error)
{
    bool is_admin = uid_is_admin(request->peer->uid);
    if (command->audience == AUDIENCE_ADMIN && !is_admin)
        return fail(error, EX_NOPERM, "not permitted: %s is for root and the daemon's user",
                    command->name);
    const char *user = request_text(request, "user");
    const json_t *site = json_object_get(request->fields, "site");
    if ((!user && json_object_get(request->fields, "user")) || (site && !json_is_boolean(site)) ||
        (user && json_is_true(site)))
        return fail(error, EX_USAGE, "give either a string as \"user\", or true as \"site\"");
    if (command->audience == AUDIENCE_ANYONE ||
        (command->defaults_to_all && is_admin && !user && !json_is_true(site)))
        return true;
    request->model = access_model(request->peer, request->policy, command->audience,
                                  json_is_true(site), user, error);
    return request->model != NULL;
}

static json_t *dispatch(Request *request, GError **error)
{
    const Command *command = command_find(request_text(request, "command"));
    if (!command) {
        fail(error, EX_USAGE, "unknown command");
        return NULL;
    }
    if (!command->is_report)
        reply_queue_answer_all(request->replies);
    return admit(request, command, error) ? command->serve(request, error) : NULL;
}

static json_t *report_failure(const Request *request, const GError *error)
{
    const Command *command = command_find(request_text(request, "command"));
    metrics_count_fault(filter_metrics(request->filter), FAULT_CONTROL);
    log_for_peer(request->peer, request->policy, G_LOG_LEVEL_WARNING, "%s failed: %s",
                 command ? command->name : "a request", error->message);
    return reply_error(error);
}

/* Returns whether the connection can carry another request. */
static bool serve_request(Request *request)
{
    g_autoptr(GError) error = NULL;
    channel_set_timeout(request->channel, PROTOCOL_TIMEOUT_SECONDS);
    request->is_broken = !read_frame(request, &error);
    if (!request->fields && error->code == EX_UNAVAILABLE)
        return false;
    request->policy = filter_policy(request->filter);
    g_autoptr(json_t) reply = request->is_broken ? NULL : dispatch(request, &error);
    if (error)
        reply = report_failure(request, error);
    if (!request->is_broken)
        request_read(request, NULL, NULL, NULL);
    if (!reply)
        return !request->is_broken;
    bool is_heard = reply_queue_answer_all(request->replies);
    request_time_reply(request);
    return is_heard && channel_write_object(request->channel, reply, NULL) && !request->is_broken;
}

/* Replies gather while requests keep coming, and go out when the client pauses. */
static bool answer_before_waiting(ReplyQueue *replies, Channel *channel)
{
    if (channel_await_input(channel, reply_queue_is_empty(replies) ? 0 : BULK_PAUSE_MS))
        return true;
    return reply_queue_answer_all(replies) && channel_flush(channel, NULL);
}

void session_serve(Filter *filter, Channel *channel, const Peer *peer)
{
    g_autoptr(ReplyQueue) replies = reply_queue_new(filter, peer, channel);
    for (bool is_open = true; is_open;) {
        g_auto(Request) request = {filter, peer, channel, .replies = replies};
        is_open = serve_request(&request) && answer_before_waiting(replies, channel);
    }
    if (reply_queue_answer_all(replies))
        channel_flush(channel, NULL);
}
