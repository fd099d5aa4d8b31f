#include "daemon/control/handlers.h"
#include "daemon/control/peer_log.h"
#include "filter/exempt_key.h"
#include "filter/exempt_mail.h"
#include "filter/scan_log.h"

typedef struct Reading {
    Mail *mail;
    ExemptKey *key; /* may be NULL */
} Reading;

static void feed(void *context, const char *bytes, size_t size)
{
    Reading *reading = context;
    mail_feed(reading->mail, bytes, size);
    if (reading->key && !exempt_key_saw_verdict(reading->key))
        exempt_key_feed(reading->key, bytes, size);
}

/* The milter leaves no verdict on exempt mail, so a copy that has one came some other way. */
static bool is_exempt(const Request *request, ExemptKey *key)
{
    const char *user = request_text(request, "user");
    return policy_exempts_recipient(request->policy, user ? user : request->model) ||
           (!exempt_key_saw_verdict(key) &&
            exempt_mail_has(policy_settings(request->policy)->database, exempt_key_finish(key)));
}

static json_t *header_lines(const Ruling *ruling, bool is_trial)
{
    Header headers[HEADER_COUNT];
    size_t count = ruling_headers(ruling, is_trial, headers);
    json_t *lines = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(lines, json_sprintf("%s: %s", headers[i].name, headers[i].value));
    return lines;
}

json_t *serve_check(Request *request, GError **error)
{
    g_autoptr(ExemptKey) key = request_flag(request, "headers") ? exempt_key_new() : NULL;
    g_autoptr(Mail) mail = mail_new();
    if (!request_read(request, feed, &(Reading){mail, key}, error))
        return NULL;
    g_auto(Scan) scan = scan_begin(filter_models(request->filter), request->policy, mail, NULL);
    Ruling ruling;
    if (!scan_rule(&scan, request->model, &ruling, error))
        return NULL;
    json_t *reply = reply_ruling(&ruling);
    if (key) {
        bool passes = is_exempt(request, key);
        bool is_trial = policy_settings(request->policy)->trial;
        json_object_set_new(reply, "headers",
                            passes ? json_array() : header_lines(&ruling, is_trial));
        json_object_set_new(reply, "trial", json_boolean(is_trial));
        if (!passes)
            track_record_count_scan(filter_track_record(request->filter), STAGE_DELIVERY, &scan,
                                    request->model, ruling.verdict);
        g_autofree char *line = scan_log_delivery(&scan, request->model, passes ? NULL : &ruling);
        log_for_peer(request->peer, request->policy, G_LOG_LEVEL_MESSAGE, "%s", line);
    }
    return reply;
}
