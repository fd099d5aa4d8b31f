#include "base/mbox.h"

#include "base/mail_shape.h"
#include "base/protocol.h"

#include <stdint.h>

enum { FROM_LINE_MAX = 1024 };

/* Takes the next line off `rest`. Returns false at the blank line or the end of the text. */
static bool next_header_line(Span *rest, Span *line)
{
    *line = span_trim_end(span_cut(rest, '\n'));
    return line->size > 0;
}

/* The value of the first field that starts with `name`, which is in lower case and has its colon.
 */
static Span field_value(Span message, const char *name)
{
    for (Span line; next_header_line(&message, &line);)
        if (span_starts(line, name))
            return span_trim_start(span_skip(line, strlen(name)));
    return span_of("");
}

/* 0 unless `digits` is a number. */
static uint64_t number_in(Span digits, unsigned base)
{
    char text[24];
    guint64 number = 0;
    span_lower(digits, text, sizeof text);
    g_ascii_string_to_unsigned(text, base, 0, G_MAXUINT32, &number, NULL);
    return number;
}

#define TIME " \\d?\\d:\\d\\d"
#define DATED "[^\\n]*(?:" TIME ":\\d\\d|" TIME "[^\\n]* \\d{4}| \\d{4}" TIME ")[^\\n]*"

/* Not every writer quotes "From " in a body. So a separator must be followed by a header field, and
 * carry a date or nothing. A single word will do if what follows looks like mail. */
static bool starts_with_separator(Span text)
{
    text = span_first(text, FROM_LINE_MAX);
    static GRegex *shape;
    if (g_once_init_enter(&shape))
        g_once_init_leave(&shape, g_regex_new("From (?:" DATED "|-?[ \\r]*|(\\S+)[ \\r]*)\\n"
                                              ">?(?:[!-9;-~]+[ \\t]*:|From )",
                                              G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(shape, text.bytes, (gssize)text.size, 0, 0, &match, NULL))
        return false;
    bool is_single_word = g_match_info_get_match_count(match) > 1;
    return !is_single_word || !mail_shape_why_not_mail(text);
}

/* `git format-patch` starts each patch with a "From " line that has this fixed date. */
static bool starts_a_patch(Span text)
{
    return span_has(span_first(text, span_index(text, '\n')), " mon sep 17 00:00:00 2001");
}

static size_t size_by_separator(Span text, bool is_complete)
{
    const char *end = span_end(text);
    const char *at = text.bytes;
    while ((at = memmem(at, (size_t)(end - at), "\n" MBOX_FROM, strlen("\n" MBOX_FROM)))) {
        Span rest = span_between(++at, end);
        if (!is_complete && rest.size < FROM_LINE_MAX)
            return 0;
        if (starts_with_separator(rest) && (!starts_a_patch(rest) || starts_a_patch(text)))
            return text.size - rest.size;
    }
    return is_complete ? text.size : 0;
}

/* What follows `length` bytes of `body`, if CRLF counts as one byte. */
static Span skip_as_lf(Span body, size_t length)
{
    for (; length > 0 && body.size > 0; length--)
        body = span_skip(body, span_starts(body, "\r\n") ? 2 : 1);
    return body;
}

/* Whether `rest` is blank lines and then the next message or the end. If so, skips those lines. */
static bool skip_to_next_message(Span *rest)
{
    size_t blank = MIN(rest->size, FROM_LINE_MAX);
    blank -= span_trim_start(span_first(*rest, blank)).size;
    *rest = span_skip(*rest, blank);
    return rest->size == 0 || (rest->bytes[-1] == '\n' && starts_with_separator(*rest));
}

/* The mboxcl2 variant quotes no "From " line, and gives the body's size in Content-Length. In other
 * variants that field is the sender's and often wrong, so it counts only if a message ends there.
 * A file may also have had its line ends changed to CRLF since the field was written. */
size_t mbox_message_size(Span text, bool is_complete)
{
    size_t size = size_by_separator(text, is_complete);
    Span body = span_first(text, size);
    size_t length = number_in(field_value(body, "content-length:"), 10);
    if (length == 0 || length > PROTOCOL_MESSAGE_MAX)
        return size;
    for (Span line; next_header_line(&body, &line);)
        continue;
    body = span_between(body.bytes, span_end(text));
    bool has_crlf = span_ends(span_between(text.bytes, body.bytes), "\r\n");
    if (!is_complete && body.size <= (has_crlf ? 2 : 1) * length + 2L * FROM_LINE_MAX)
        return 0;
    if (length > body.size)
        return size;
    Span rest = span_skip(body, length);
    if (skip_to_next_message(&rest))
        return text.size - rest.size;
    if (!has_crlf)
        return size;
    rest = skip_as_lf(body, length);
    return skip_to_next_message(&rest) ? text.size - rest.size : size;
}

/* A Status field of another kind, such as "Status: Delivered", has other letters. */
static bool has_deleted_flag(Span flags)
{
    for (size_t i = 0; i < flags.size; i++)
        if (!flags.bytes[i] || !strchr("ADFNORTU ", flags.bytes[i]))
            return false;
    return span_index(flags, 'D') < flags.size;
}

static bool has_trash_label(Span labels)
{
    while (labels.size > 0)
        if (span_is(span_cut(&labels, ','), "trash"))
            return true;
    return false;
}

bool mbox_is_deleted(Span message)
{
    enum { MOZILLA_EXPUNGED = 0x8, MOZILLA_IMAP_DELETED = 0x200000, EVOLUTION_DELETED = 0x2 };
    Span evolution = field_value(message, "x-evolution:"); /* UID-FLAGS; more */
    span_cut(&evolution, '-');
    return has_deleted_flag(field_value(message, "x-status:")) ||
           has_deleted_flag(field_value(message, "status:")) ||
           has_trash_label(field_value(message, "x-gmail-labels:")) ||
           number_in(field_value(message, "x-mozilla-status:"), 16) & MOZILLA_EXPUNGED ||
           number_in(field_value(message, "x-mozilla-status2:"), 16) & MOZILLA_IMAP_DELETED ||
           number_in(span_cut(&evolution, ';'), 16) & EVOLUTION_DELETED;
}

bool mbox_is_folder_data(Span message)
{
    return field_value(message, "x-imap:").size > 0 &&
           span_has(field_value(message, "subject:"), "folder internal data");
}
