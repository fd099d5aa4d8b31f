#include "mime/parameters.h"

#include "mime/decoding/charset.h"
#include "mime/fields.h"

typedef struct Section {
    unsigned number;
    bool is_encoded;
    Span value;
} Section;

/* A field's value, as far as it has not been read. */
typedef struct Cursor {
    Span rest;
    bool has_open_comment; /* then no other is looked for, which keeps the time linear */
} Cursor;

/* The size of the comment at `offset`, or 0 if it is not closed in time. */
static size_t measure_comment(Cursor *cursor, size_t offset)
{
    if (cursor->has_open_comment)
        return 0;
    Span text = span_first(span_skip(cursor->rest, offset), LIMIT_COMMENT_BYTES);
    size_t size = fields_item_size(text);
    cursor->has_open_comment = text.bytes[size - 1] != ')';
    return cursor->has_open_comment ? 0 : size;
}

static void skip_comments(Cursor *cursor)
{
    Span *rest = &cursor->rest;
    for (*rest = span_trim_start(*rest); span_starts(*rest, "("); *rest = span_trim_start(*rest)) {
        size_t size = measure_comment(cursor, 0);
        *rest = span_skip(*rest, size > 0 ? size : span_index(*rest, ')') + 1);
    }
}

Span parameters_first_token(Span text)
{
    Cursor cursor = {.rest = text};
    skip_comments(&cursor);
    text = span_skip(cursor.rest, span_starts(cursor.rest, "\"") || span_starts(cursor.rest, "'"));
    size_t size = 0;
    while (size < text.size && g_ascii_isgraph(text.bytes[size]) &&
           !strchr(";,(\"'", text.bytes[size]))
        size++;
    return span_first(text, size);
}

/* Takes the text before `separator`, and the separator. Comments are dropped from the text's end
 * only, since senders leave a name such as "copy (2).html" unquoted. */
static Span take_until(Cursor *cursor, char separator)
{
    Span rest = cursor->rest;
    size_t size = 0;
    size_t at = 0;
    while (at < rest.size && rest.bytes[at] != separator) {
        size_t comment = rest.bytes[at] == '(' ? measure_comment(cursor, at) : 0;
        if (comment == 0 && !g_ascii_isspace(rest.bytes[at]))
            size = at + 1;
        at += MAX(comment, 1);
    }
    cursor->rest = span_skip(rest, at + 1);
    return span_first(rest, size);
}

/* Takes a parameter's value, without its quotes. */
static Span take_value(Cursor *cursor)
{
    skip_comments(cursor);
    if (!span_starts(cursor->rest, "\""))
        return take_until(cursor, ';');
    Span quoted = span_first(cursor->rest, fields_item_size(cursor->rest));
    cursor->rest = span_skip(cursor->rest, quoted.size);
    Span value = span_skip(quoted, 1);
    return span_first(value, value.size - span_ends(value, "\""));
}

/* The last word before "=", so that a missing ";" does no harm. */
static Span take_name(Cursor *cursor)
{
    Span before = take_until(cursor, '=');
    size_t start = before.size;
    while (start > 0 && !strchr("; \t)", before.bytes[start - 1]))
        start--;
    return span_skip(before, start);
}

static void append_section(GString *out, Section section)
{
    while (section.value.size > 0) {
        Span piece = span_cut(&section.value, '\\');
        (section.is_encoded ? span_append_unescaped : span_append)(out, piece);
    }
}

static int compare_numbers(const void *a, const void *b)
{
    unsigned first = ((const Section *)a)->number;
    unsigned second = ((const Section *)b)->number;
    return (first > second) - (first < second);
}

/* Of sections with one number, the first counts. */
static GString *join(GArray *sections)
{
    g_array_sort(sections, compare_numbers);
    Section *list = &g_array_index(sections, Section, 0);
    char charset[LIMIT_LABEL_BYTES] = "";
    if (list->is_encoded && span_index(list->value, '\'') < list->value.size) {
        span_lower(span_cut(&list->value, '\''), charset, sizeof charset);
        span_cut(&list->value, '\''); /* the language */
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (size_t i = 0; i < sections->len; i++)
        if (i == 0 || list[i].number != list[i - 1].number)
            append_section(bytes, list[i]);
    g_autoptr(GString) buffer = g_string_new(NULL);
    Span text = span_of_string(bytes);
    text = charset[0] ? charset_decode(charset, text, buffer) : text;
    return g_string_new_len(text.bytes, (gssize)text.size);
}

static void add_section(GArray **sections, Span suffix, Span value)
{
    Section section = {0, span_ends(suffix, "*"), value};
    for (size_t i = 1; i < suffix.size && g_ascii_isdigit(suffix.bytes[i]); i++)
        section.number = section.number * 10 + (unsigned)(suffix.bytes[i] - '0');
    *sections = *sections ? *sections : g_array_new(FALSE, FALSE, sizeof section);
    g_array_append_val(*sections, section);
}

/* A plain value beside sections is only there for old programs (RFC 6266, 4.3). */
GString *parameters_find(Span field, const char *name)
{
    g_autoptr(GArray) sections = NULL;
    GString *plain = NULL;
    for (Cursor cursor = {.rest = field}; cursor.rest.size > 0;) {
        Span found = take_name(&cursor);
        Span value = take_value(&cursor);
        if (!span_starts(found, name))
            continue;
        Span suffix = span_skip(found, strlen(name));
        if (span_starts(suffix, "*")) {
            add_section(&sections, suffix, value);
        } else if (suffix.size == 0 && !plain) {
            plain = g_string_new(NULL);
            append_section(plain, (Section){.value = value});
        }
    }
    if (sections && plain)
        g_string_free(plain, TRUE);
    return sections ? join(sections) : plain;
}
