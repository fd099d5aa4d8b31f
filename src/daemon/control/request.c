#include "daemon/control/request.h"

#include "base/error.h"
#include "base/printable.h"
#include "base/protocol.h"

void request_clear(Request *request)
{
    g_clear_pointer(&request->policy, policy_unref);
    g_clear_pointer(&request->fields, json_decref);
    g_clear_pointer(&request->model, g_free);
}

bool request_flag(const Request *request, const char *name)
{
    return json_is_true(json_object_get(request->fields, name));
}

const char *request_text(const Request *request, const char *name)
{
    return json_string_value(json_object_get(request->fields, name));
}

bool request_read(Request *request, void (*feed)(void *context, const char *bytes, size_t size),
                  void *context, GError **error)
{
    while (request->unread > 0) {
        size_t size;
        const char *bytes = channel_read_bytes(request->channel, request->unread, &size, error);
        if (!bytes) {
            request->is_broken = true;
            return false;
        }
        request->unread -= size;
        if (feed)
            feed(context, bytes, size);
    }
    return true;
}

static void append(void *all, const char *bytes, size_t size)
{
    g_string_append_len(all, bytes, (gssize)size);
}

GString *request_read_all(Request *request, GError **error)
{
    g_autoptr(GString) all = g_string_sized_new(request->unread);
    return request_read(request, append, all, error) ? g_steal_pointer(&all) : NULL;
}

static void feed_mail(void *mail, const char *bytes, size_t size)
{
    mail_feed(mail, bytes, size);
}

Mail *request_read_mail(Request *request, GError **error)
{
    g_autoptr(Mail) mail = mail_new();
    return request_read(request, feed_mail, mail, error) ? g_steal_pointer(&mail) : NULL;
}

bool request_has_room(const Request *request, GError **error)
{
    return peer_is_trusted(request->peer, request->policy) ||
           !models_disk_usage(filter_models(request->filter)).is_short_of_room ||
           fail(error, EX_TEMPFAIL, "the database's disk is nearly full");
}

void request_time_reply(Request *request)
{
    int seconds = request->is_listing ? 0 : PROTOCOL_TIMEOUT_SECONDS;
    channel_set_timeout(request->channel, request->is_broken ? 1 : seconds);
}

bool request_send_part(Request *request, json_t *line, GError **error)
{
    json_object_set_new(line, "more", json_true());
    request->is_listing = json_integer_value(json_object_get(request->fields, "size")) == 0;
    request_time_reply(request);
    bool sent = channel_write_object(request->channel, line, error);
    json_decref(line);
    request->is_broken |= !sent;
    return sent;
}

static json_t *printable_string(const char *text)
{
    g_autofree char *clean = printable(text);
    return json_string(clean);
}

json_t *reply_error(const GError *error)
{
    return json_pack("{s:o, s:i}", "error", printable_string(error->message), "code", error->code);
}

json_t *reply_model_name(const char *model)
{
    return is_site_model(model) ? json_null() : json_string(model);
}

json_t *reply_time(int64_t microseconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(microseconds / G_USEC_PER_SEC);
    g_autofree char *text = time && microseconds > 0 ? g_date_time_format_iso8601(time) : NULL;
    return text ? json_string(text) : json_null();
}

json_t *reply_ruling(const Ruling *ruling)
{
    return json_pack("{s:s, s:f, s:f, s:s, s:s*}", "verdict", verdict_names[ruling->verdict],
                     "score", ruling->score, "log_odds", ruling->log_odds, "model",
                     ruling_model_name(ruling), "rule", fact_rules[ruling->sender_rule].name);
}

json_t *reply_lines(const GPtrArray *lines)
{
    json_t *array = json_array();
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(array, printable_string(lines->pdata[i]));
    return array;
}
