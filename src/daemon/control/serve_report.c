#include "base/error.h"
#include "base/protocol.h"
#include "daemon/control/handlers.h"
#include "daemon/control/reply_queue.h"
#include "mime/attached.h"
#include "mime/identity.h"
#include "model/export_line.h"
#include "tokens/tokenizer.h"

/* Messages as they arrive: one for a request, or each that is attached to it. */
typedef struct Intake {
    Request *request;
    Intent intent;
    Label label;
    Mail *mail;
    Identity *identity;
    size_t count;
} Intake;

static void intake_clear(Intake *intake)
{
    g_clear_pointer(&intake->mail, mail_free);
    g_clear_pointer(&intake->identity, identity_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Intake, intake_clear)

static void intake_feed(void *context, const char *bytes, size_t size)
{
    Intake *intake = context;
    if (!intake->mail) {
        intake->mail = mail_new();
        intake->identity = identity_new();
    }
    mail_feed(intake->mail, bytes, size);
    identity_feed(intake->identity, bytes, size);
}

static void intake_end(void *context)
{
    Intake *intake = context;
    if (!intake->mail)
        return;
    bool is_gtube;
    Feedback feedback = {
        .intent = intake->intent,
        .model = g_strdup(intake->request->model),
        .report = {.digest = identity_finish(intake->identity),
                   .reported = g_get_real_time(),
                   .label = intake->label,
                   .tokenizer = TOKENIZER_VERSION},
        .tokens = tokenize(intake->mail, NULL, &is_gtube),
    };
    if (is_gtube)
        feedback.outcome = OUTCOME_IGNORED;
    intake_clear(intake);
    intake->count++;
    reports_submit(intake->request, feedback);
}

static void feed_wrapper(void *attached, const char *bytes, size_t size)
{
    attached_feed(attached, bytes, size);
}

static json_t *take_attached(Intake *intake, GError **error)
{
    AttachedVisitor visitor = {intake_feed, intake_end, intake};
    g_autoptr(Attached) attached = attached_new(&visitor);
    if (!request_read(intake->request, feed_wrapper, attached, error))
        return NULL;
    attached_finish(attached);
    if (intake->count > 0)
        return json_pack("{s:I}", "attached", (json_int_t)intake->count);
    fail(error, EX_DATAERR, "no message is attached; forward it as an attachment, not inline");
    return NULL;
}

static json_t *take(Request *request, Intent intent, Label label, GError **error)
{
    if (intent != INTENT_FORGET && !peer_is_trusted(request->peer, request->policy) &&
        store_is_short_of_room(request->filter->store)) {
        fail(error, EX_TEMPFAIL, "the database's disk is nearly full");
        return NULL;
    }
    g_auto(Intake) intake = {request, intent, .label = label};
    if (request_flag(request, "attached"))
        return take_attached(&intake, error);
    if (request->unread == 0)
        fail(error, EX_DATAERR, "the message is empty");
    else if (request_read(request, intake_feed, &intake, error))
        intake_end(&intake);
    return NULL;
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

static void append(void *line, const char *bytes, size_t size)
{
    g_string_append_len(line, bytes, (gssize)size);
}

json_t *serve_import(Request *request, GError **error)
{
    if (request->unread > PROTOCOL_EXPORT_LINE_MAX) {
        fail(error, EX_DATAERR, "longer than the limit of %d bytes", PROTOCOL_EXPORT_LINE_MAX);
        return NULL;
    }
    g_autoptr(GString) line = g_string_sized_new(request->unread);
    Feedback feedback = {.intent = INTENT_IMPORT};
    if (!request_read(request, append, line, error) ||
        !export_line_decode(line->str, line->len, &feedback.model, &feedback.report,
                            &feedback.tokens, error)) {
        feedback_clear(&feedback);
        return NULL;
    }
    if (request->model) {
        g_free(feedback.model);
        feedback.model = g_strdup(request->model);
    }
    reports_submit(request, feedback);
    return NULL;
}
