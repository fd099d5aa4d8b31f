#include "base/error.h"
#include "base/protocol.h"
#include "daemon/control/handlers.h"
#include "daemon/control/reply_queue.h"
#include "filter/report_reader.h"
#include "filter/scan.h"
#include "mime/attached.h"
#include "model/export_line.h"
#include "senders/correspondents.h"

/* The messages of one request: the one that it carries, or each that is attached to that. */
typedef struct Messages {
    Request *request;
    Intent intent;
    Label label;
    bool are_attached;
    ReportReader reader;
    size_t count;
} Messages;

static void feed_message(void *context, const char *bytes, size_t size)
{
    report_reader_feed(&((Messages *)context)->reader, bytes, size);
}

static void end_message(void *context)
{
    Messages *messages = context;
    if (!messages->reader.mail)
        return;
    Feedback feedback = {messages->intent, g_strdup(messages->request->model),
                         .report.label = messages->label};
    if (request_flag(messages->request, "moved"))
        feedback.report.source = SOURCE_MOVE;
    /* Sharing the tokenizing with the writer keeps two cores busy, and the reports in order. */
    if (request_flag(messages->request, "bulk") &&
        learning_has_time_for(filter_models(messages->request->filter), messages->reader.bytes))
        report_reader_hand_over(&messages->reader, &feedback);
    else
        report_reader_end(&messages->reader, &feedback);
    if (!request_flag(messages->request, "unscored"))
        feedback.sender_rule =
            scan_sender_rule(filter_models(messages->request->filter), messages->request->policy,
                             feedback.mail ? feedback.mail : messages->reader.mail, feedback.model,
                             &feedback.is_personal_rule);
    report_reader_clear(&messages->reader);
    messages->count++;
    reply_queue_submit(messages->request, feedback, messages->are_attached);
}

static void feed_wrapper(void *attached, const char *bytes, size_t size)
{
    attached_feed(attached, bytes, size);
}

static json_t *take_attached(Messages *messages, GError **error)
{
    AttachedVisitor visitor = {feed_message, end_message, messages};
    g_autoptr(Attached) attached = attached_new(&visitor);
    if (!request_read(messages->request, feed_wrapper, attached, error))
        return NULL;
    attached_finish(attached);
    if (messages->count > 0)
        return json_pack("{s:I}", "attached", (json_int_t)messages->count);
    fail(error, EX_DATAERR, "no message is attached; forward it as an attachment, not inline");
    return NULL;
}

static json_t *take(Request *request, Intent intent, Label label, GError **error)
{
    if (intent != INTENT_FORGET && !request_has_room(request, error))
        return NULL;
    Messages messages = {request, intent, label, .are_attached = request_flag(request, "attached")};
    json_t *reply = NULL;
    if (messages.are_attached)
        reply = take_attached(&messages, error);
    else if (request->unread == 0)
        fail(error, EX_DATAERR, "the message is empty");
    else if (request_read(request, feed_message, &messages, error))
        end_message(&messages);
    report_reader_clear(&messages.reader);
    return reply;
}

json_t *serve_spam(Request *request, GError **error)
{
    return take(request, INTENT_REPORT, LABEL_SPAM, error);
}

json_t *serve_ham(Request *request, GError **error)
{
    return take(request, INTENT_REPORT, LABEL_HAM, error);
}

json_t *serve_forget(Request *request, GError **error)
{
    return take(request, INTENT_FORGET, LABEL_HAM, error);
}

bool serve_read_sent(Request *request, Feedback *feedback, GError **error)
{
    g_autoptr(Mail) mail = request_read_mail(request, error);
    if (!mail)
        return false;
    *feedback = correspondents_of_sent(mail, NULL, request->model);
    return true;
}

json_t *serve_sent(Request *request, GError **error)
{
    Feedback feedback;
    if (request_has_room(request, error) && serve_read_sent(request, &feedback, error))
        reply_queue_submit(request, feedback, false);
    return NULL;
}

json_t *serve_import(Request *request, GError **error)
{
    if (request->unread > PROTOCOL_EXPORT_LINE_MAX) {
        fail(error, EX_DATAERR, "longer than the limit of %d bytes", PROTOCOL_EXPORT_LINE_MAX);
        return NULL;
    }
    g_autoptr(GString) line = request_read_all(request, error);
    Feedback feedback = {0};
    if (!line || !export_line_read(line->str, line->len, &feedback, error)) {
        feedback_clear(&feedback);
        return NULL;
    }
    g_autofree char *exported = feedback.model;
    feedback.model = request->model ? g_strdup(request->model) : access_spell_model(exported);
    reply_queue_submit(request, feedback, false);
    return NULL;
}
