#include "filter/scan_log.h"

#include "mime/kept_mail.h"

enum { LOGGED_VALUE_MAX = 512 }; /* bytes */

/* The log escapes control characters in the same way. */
static void append_value(GString *line, Span value)
{
    for (value = span_first(value, LOGGED_VALUE_MAX); value.size > 0;) {
        span_append(line, span_cut(&value, ' '));
        if (value.size > 0)
            g_string_append(line, "\\x20");
    }
}

static void append_ruling(GString *line, const Ruling *ruling)
{
    g_string_append_printf(line, " verdict=%s score=%.3f model=%s", verdict_names[ruling->verdict],
                           ruling->score, ruling_model_name(ruling));
}

void scan_log_grounds(GString *line, const Scan *scan, const char *model)
{
    if (!is_site_model(model)) {
        g_string_append(line, " user=");
        append_value(line, span_of(model));
    }
    const Fact *rule = scan->choice.rule;
    if (rule) {
        g_string_append_printf(line, " rule=%s:", fact_rules[rule->kind].name);
        append_value(line, span_of(rule->text));
    }
}

/* As it is written, so that what someone copies from the header finds it. */
static Span message_id_of(Mail *mail)
{
    for (Span fields = mail_finish(mail).fields; fields.size > 0;) {
        Span name = span_cut(&fields, '\0');
        Span value = span_cut(&fields, '\0');
        if (span_is(name, "message-id"))
            return span_trim(value);
    }
    return span_of("<>");
}

static void append_message_id(GString *line, Mail *mail)
{
    g_string_append(line, " message-id=");
    append_value(line, message_id_of(mail));
}

void scan_log_milter(const char *queue_id, Mail *mail, const Ruling *ruling, const char *grounds,
                     int64_t microseconds, const GError *cause)
{
    g_autoptr(GString) line = g_string_sized_new(LOGGED_VALUE_MAX);
    append_ruling(line, ruling);
    bool acts = ruling->action != ACTION_NONE;
    g_string_append_printf(line, " time=%.2fms%s%s%s", (double)microseconds / 1000,
                           acts ? " action=" : "", acts ? action_names[ruling->action] : "",
                           grounds);
    append_message_id(line, mail);
    g_log(NULL, cause ? G_LOG_LEVEL_WARNING : G_LOG_LEVEL_MESSAGE, "%.64s:%s%s%s", queue_id,
          line->str, cause ? " cause=" : "", cause ? cause->message : "");
}

void scan_log_exempt(const char *queue_id, Mail *mail)
{
    g_autoptr(GString) line = g_string_new("");
    append_message_id(line, mail);
    g_message("%.64s: exempt%s", queue_id, line->str);
}

char *scan_log_delivery(const Scan *scan, const char *model, const Ruling *ruling)
{
    GString *line = g_string_new(ruling ? "delivery:" : "delivery: exempt");
    if (ruling) {
        append_ruling(line, ruling);
        scan_log_grounds(line, scan, model);
    }
    append_message_id(line, scan->mail);
    return g_string_free(line, FALSE);
}
