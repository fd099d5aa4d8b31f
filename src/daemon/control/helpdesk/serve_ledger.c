/* Lists a model's reports, and takes one back without its message. */
#include "base/error.h"
#include "daemon/control/handlers.h"
#include "daemon/control/reply_queue.h"
#include "model/model_info.h"

enum { DIGEST_DIGITS = 2 * sizeof(Digest) };

static json_t *describe_report(const Report *report, Method method)
{
    char digest[DIGEST_DIGITS + 1];
    for (size_t i = 0; i < sizeof(Digest); i++)
        g_snprintf(digest + 2 * i, 3, "%02x", report->digest.bytes[i]);
    return json_pack("{s:s, s:o, s:s, s:s, s:s?, s:f}", "digest", digest,     //
                     "time", reply_time(MAX(report->reported, 1)),            //
                     "label", label_names[report->label],                     //
                     "source", source_names[report->source],                  //
                     "reporter", *report->reporter ? report->reporter : NULL, //
                     "weight", score_count(method, report->weight));
}

static bool read_seconds(const Request *request, const char *name, int64_t *seconds, GError **error)
{
    const json_t *value = json_object_get(request->fields, name);
    if (json_is_integer(value))
        *seconds = json_integer_value(value);
    return !value || json_is_integer(value) ||
           fail(error, EX_USAGE, "\"%s\" must be a number of seconds since 1970", name);
}

json_t *serve_reports(Request *request, GError **error)
{
    int64_t since = INT64_MIN;
    int64_t until = INT64_MAX;
    if (!read_seconds(request, "since", &since, error) ||
        !read_seconds(request, "until", &until, error))
        return NULL;
    Method method;
    g_autoptr(GArray) reports =
        model_info_reports(filter_models(request->filter), request->model, &method, error);
    if (!reports)
        return NULL;
    json_int_t count = 0;
    for (guint i = 0; i < reports->len; i++) {
        const Report *report = &g_array_index(reports, Report, i);
        int64_t seconds = report->reported / G_USEC_PER_SEC;
        if (seconds < since || seconds > until)
            continue;
        if (!request_send_part(request, describe_report(report, method), error))
            return NULL;
        count++;
    }
    return json_pack("{s:o, s:I}", "user", reply_model_name(request->model), "reports", count);
}

json_t *serve_forget_digest(Request *request, GError **error)
{
    g_autoptr(GString) digits =
        request->unread == DIGEST_DIGITS ? request_read_all(request, error) : g_string_new("");
    if (!digits)
        return NULL;
    if (strspn(digits->str, "0123456789abcdef") != DIGEST_DIGITS) {
        fail(error, EX_DATAERR, "a digest is %d hexadecimal digits", DIGEST_DIGITS);
        return NULL;
    }
    Feedback feedback = {INTENT_FORGET, g_strdup(request->model), .tokens = tokens_new(0),
                         .report.reported = g_get_real_time()};
    for (size_t i = 0; i < sizeof(Digest); i++)
        feedback.report.digest.bytes[i] = (uint8_t)(g_ascii_xdigit_value(digits->str[2 * i]) << 4 |
                                                    g_ascii_xdigit_value(digits->str[2 * i + 1]));
    reply_queue_submit(request, feedback, false);
    return NULL;
}
