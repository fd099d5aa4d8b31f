#include "mime/content.h"

#include "mime/encoded_words.h"

#include <xxhash.h>

uint64_t content_hash_boundary(Span boundary)
{
    boundary = span_trim(boundary);
    return XXH3_64bits(boundary.bytes, boundary.size) | 1;
}

static Span skip_comments(Span text)
{
    text = span_trim_start(text);
    while (span_starts(text, "(")) {
        span_cut(&text, ')');
        text = span_trim_start(text);
    }
    return text;
}

static Span first_token(Span text)
{
    text = skip_comments(text);
    text = span_skip(text, span_starts(text, "\"") || span_starts(text, "'"));
    size_t size = 0;
    while (size < text.size && g_ascii_isgraph(text.bytes[size]) &&
           !strchr(";,(\"'", text.bytes[size]))
        size++;
    return span_first(text, size);
}

/* Takes a parameter's value off the start of `rest`, without its quotes. */
static Span take_value(Span *rest)
{
    *rest = skip_comments(*rest);
    if (!span_starts(*rest, "\""))
        return span_trim(span_cut(rest, ';'));
    size_t end = 1;
    while (end < rest->size && rest->bytes[end] != '"')
        end += rest->bytes[end] == '\\' ? 2 : 1;
    Span value = span_skip(span_first(*rest, end), 1);
    *rest = span_skip(*rest, end + 1);
    return value;
}

/* The last word before "=", so that a missing ";" does no harm. */
static Span take_name(Span *rest)
{
    Span before = span_trim_end(span_cut(rest, '='));
    size_t start = before.size;
    while (start > 0 && !strchr("; \t)", before.bytes[start - 1]))
        start--;
    return span_skip(before, start);
}

static void append_unescaped(GString *out, Span value, bool percent_encoded)
{
    for (size_t i = 0; i < value.size; i++) {
        const char *c = value.bytes + i;
        if (percent_encoded && *c == '%' && i + 2 < value.size && g_ascii_isxdigit(c[1]) &&
            g_ascii_isxdigit(c[2])) {
            g_string_append_c(out, g_ascii_xdigit_value(c[1]) * 16 + g_ascii_xdigit_value(c[2]));
            i += 2;
        } else if (*c != '\\') {
            g_string_append_c(out, *c);
        }
    }
}

/* The value of a parameter, joined from its sections (RFC 2231), or NULL. GMime's parser makes a
 * GObject of each parameter and is quadratic in broken encoded words. */
static GString *find_parameter(Span rest, const char *wanted)
{
    GString *found = NULL;
    while (rest.size > 0) {
        Span name = take_name(&rest);
        Span value = take_value(&rest);
        Span section = name;
        if (!span_is(span_cut(&section, '*'), wanted) || (found && section.size == 0))
            continue;
        bool extended = span_ends(name, "*");
        if (!found && extended && span_index(value, '\'') < value.size) {
            span_cut(&value, '\''); /* charset */
            span_cut(&value, '\''); /* language */
        }
        found = found ? found : g_string_new(NULL);
        append_unescaped(found, value, extended);
    }
    return found;
}

static void take_filename(Content *content, Span field, const char *parameter)
{
    g_autoptr(GString) found = find_parameter(field, parameter);
    if (found && found->len > 0) {
        size_t excess = found->len - MIN(found->len, sizeof content->filename - 1);
        g_strlcpy(content->filename, found->str + excess, sizeof content->filename);
    }
}

static void take_type(Content *content, Span field)
{
    Span type = span_lower(first_token(field), content->type, sizeof content->type);
    if (span_starts(type, "multipart/")) {
        g_autoptr(GString) boundary = find_parameter(field, "boundary");
        content->boundary = boundary ? content_hash_boundary(span_of_string(boundary)) : 0;
        return;
    }
    g_autoptr(GString) charset = find_parameter(field, "charset");
    if (charset)
        span_lower(first_token(span_of_string(charset)), content->charset, sizeof content->charset);
    g_autoptr(GString) delete_space = find_parameter(field, "delsp");
    content->joins_lines = delete_space && span_is(span_of_string(delete_space), "yes");
    if (!content->filename[0])
        take_filename(content, field, "name");
}

static Encoding parse_encoding(Span field)
{
    Span name = first_token(field);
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
        take_filename(content, value, "filename");
    }
}

/* Mail programs often send a file under a type that says nothing, and open it by its name. */
static ContentKind kind_by_name(const char *filename, ContentKind otherwise)
{
    if (!filename[0])
        return otherwise;
    g_autoptr(GString) decoded = g_string_new(NULL);
    encoded_words_decode(span_of(filename), NULL, decoded);
    Span name = span_trim(span_of_string(decoded));
    if (span_ends(name, ".eml"))
        return CONTENT_MESSAGE;
    if (otherwise == CONTENT_OTHER && (span_ends(name, ".htm") || span_ends(name, ".html")))
        return CONTENT_HTML;
    return span_ends(name, ".txt") ? CONTENT_PLAIN : otherwise;
}

void content_settle(Content *content, bool in_digest)
{
    Span type = span_of(content->type);
    if (span_starts(type, "multipart/"))
        content->kind = CONTENT_MULTIPART;
    else if (span_is(type, "message/rfc822") || span_is(type, "message/global") ||
             (in_digest && type.size == 0))
        content->kind = CONTENT_MESSAGE;
    else if (span_starts(type, "text/html") || span_is(type, "application/xhtml+xml"))
        content->kind = CONTENT_HTML;
    else if (span_starts(type, "text/") || span_index(type, '/') == type.size) /* RFC 2045, 5.2 */
        content->kind = kind_by_name(content->filename, CONTENT_PLAIN);
    else
        content->kind = kind_by_name(content->filename, CONTENT_OTHER);
}
