#include "mime/content.h"

#include "mime/decoding/encoded_words.h"
#include "mime/parameters.h"

#include <xxhash.h>

enum { FORMAT_LABELS = 10 };

/* The formats that are read. A label is the end of a media type or, after a dot, of a file name. */
static const struct Format {
    ContentKind kind;
    Syntax syntax;
    const char *labels[FORMAT_LABELS];
} formats[] = {
    {CONTENT_HTML, SYNTAX_NONE, {"/html", "-html", ".html", ".htm", ".shtml", ".shtm", ".hta"}},
    {CONTENT_HTML,
     SYNTAX_XML,
     {"/xhtml+xml", "/svg+xml", "/svg", ".xhtml", ".xht", ".xhtm", ".svg"}},
    {CONTENT_HTML,
     SYNTAX_CALENDAR,
     {"calendar", "/ics", "/x-ical", ".ics", ".ical", ".icalendar", ".vcs"}},
    {CONTENT_MESSAGE, SYNTAX_NONE, {"message/rfc822", "message/global", ".eml", ".mht", ".mhtml"}},
    {CONTENT_PLAIN,
     SYNTAX_FIELDS,
     {"delivery-status", "disposition-notification", "/feedback-report", "-headers"}},
    {CONTENT_PLAIN, SYNTAX_NONE, {".txt"}},
};

uint64_t content_hash_boundary(Span boundary)
{
    boundary = span_trim(boundary);
    return XXH3_64bits(boundary.bytes, boundary.size) | 1;
}

static void take_filename(Content *content, Span field, const char *parameter)
{
    g_autoptr(GString) found = parameters_find(field, parameter);
    if (found && found->len > 0) {
        size_t excess = found->len - MIN(found->len, sizeof content->filename - 1);
        while (excess > 0 && ((guchar)found->str[excess] & 0xc0) == 0x80) /* inside a character */
            excess++;
        g_strlcpy(content->filename, found->str + excess, sizeof content->filename);
    }
}

static void take_type(Content *content, Span field)
{
    Span type = span_lower(parameters_first_token(field), content->type, sizeof content->type);
    if (span_starts(type, "multipart/")) {
        g_autoptr(GString) boundary = parameters_find(field, "boundary");
        content->boundary = boundary ? content_hash_boundary(span_of_string(boundary)) : 0;
        return;
    }
    g_autoptr(GString) charset = parameters_find(field, "charset");
    if (charset)
        span_lower(parameters_first_token(span_of_string(charset)), content->charset,
                   sizeof content->charset);
    g_autoptr(GString) delete_space = parameters_find(field, "delsp");
    content->joins_lines = delete_space && span_is(span_of_string(delete_space), "yes");
    if (!content->filename[0])
        take_filename(content, field, "name");
}

static Encoding parse_encoding(Span field)
{
    Span name = parameters_first_token(field);
    if (span_starts(name, "base64"))
        return ENCODING_BASE64;
    if (span_starts(name, "quoted"))
        return ENCODING_QUOTED_PRINTABLE;
    return span_has(name, "uue") ? ENCODING_UUENCODE : ENCODING_NONE;
}

void content_take_field(Content *content, Span name, Span value)
{
    if (span_is(name, "content-type") && !content->type[0]) {
        take_type(content, value);
    } else if (span_is(name, "content-transfer-encoding") && !content->has_encoding) {
        content->encoding = parse_encoding(value);
        content->has_encoding = true;
    } else if (span_is(name, "content-disposition")) {
        content->is_offered |= span_is(parameters_first_token(value), "attachment");
        take_filename(content, value, "filename");
    }
}

static const struct Format *format_of(Span text, bool is_name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        for (const char *const *label = formats[i].labels; *label; label++)
            if ((**label == '.') == is_name && span_ends(text, *label))
                return &formats[i];
    return NULL;
}

static const struct Format *format_by_name(const char *filename)
{
    if (!filename[0])
        return NULL;
    g_autoptr(GString) decoded = g_string_new(NULL);
    encoded_words_decode(span_of(filename), NULL, decoded);
    Span name = span_trim_end(span_of_string(decoded));
    while (span_ends(name, ".")) /* Windows drops them */
        name = span_trim_end(span_first(name, name.size - 1));
    return format_of(name, true);
}

/* Mail programs often send a file under a type that says nothing, and open it by its name. But they
 * show text/plain as it is, so markup in it hides nothing unless the part is only offered as a
 * file. */
static const struct Format *choose_format(const Content *content)
{
    Span type = span_of(content->type);
    bool is_plain = span_is(type, "text/plain");
    const struct Format *format = is_plain ? NULL : format_of(type, false);
    format = format ? format : format_by_name(content->filename);
    bool is_markup = format && format->kind == CONTENT_HTML;
    return is_markup && is_plain && !content->is_offered ? NULL : format;
}

void content_settle(Content *content, bool in_digest)
{
    Span type = span_of(content->type);
    const struct Format *format = choose_format(content);
    content->is_attachment = content->is_offered || content->filename[0];
    if (span_starts(type, "multipart/")) {
        content->kind = CONTENT_MULTIPART;
    } else if (in_digest && type.size == 0) {
        content->kind = CONTENT_MESSAGE;
    } else if (format) {
        content->kind = format->kind;
        content->syntax = format->syntax;
    } else if (span_starts(type, "text/html")) { /* with junk after it */
        content->kind = CONTENT_HTML;
    } else {
        bool is_text = span_starts(type, "text/") || span_index(type, '/') == type.size;
        content->kind = is_text ? CONTENT_PLAIN : CONTENT_OTHER; /* RFC 2045, 5.2 */
    }
}
