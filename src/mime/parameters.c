#include "mime/parameters.h"

#include "mime/charset.h"
#include "mime/fields.h"

typedef struct Section {
    unsigned number;
    bool is_encoded;
    Span value;
} Section;

/* The size of the comment that `text` starts with, or 0 if it is not closed in time. */
static size_t measure_comment(Span text)
{
    size_t size = fields_item_size(span_first(text, LIMIT_COMMENT_BYTES));
    return text.bytes[size - 1] == ')' ? size : 0;
}

static Span skip_comments(Span text)
{
    for (text = span_trim_start(text); span_starts(text, "("); text = span_trim_start(text)) {
        size_t size = measure_comment(text);
        text = span_skip(text, size > 0 ? size : span_index(text, ')') + 1);
    }
    return text;
}

Span parameters_first_token(Span text)
{
    text = skip_comments(text);
    text = span_skip(text, span_starts(text, "\"") || span_starts(text, "'"));
    size_t size = 0;
    while (size < text.size && g_ascii_isgraph(text.bytes[size]) &&
           !strchr(";,(\"'", text.bytes[size]))
        size++;
    return span_first(text, size);
}

/* Takes the text before `separator`, and the separator. Comments are dropped from the text's end
 * only, since senders leave a name such as "copy (2).html" unquoted. */
static Span take_until(Span *rest, char separator)
{
    size_t size = 0;
    size_t at = 0;
    while (at < rest->size && rest->bytes[at] != separator) {
        size_t comment = rest->bytes[at] == '(' ? measure_comment(span_skip(*rest, at)) : 0;
        if (comment == 0 && !g_ascii_isspace(rest->bytes[at]))
            size = at + 1;
        at += MAX(comment, 1);
    }
    Span text = span_first(*rest, size);
    *rest = span_skip(*rest, at + 1);
    return text;
}

/* Takes a parameter's value off the start of `rest`, without its quotes. */
static Span take_value(Span *rest)
{
    *rest = skip_comments(*rest);
    if (!span_starts(*rest, "\""))
        return take_until(rest, ';');
    Span quoted = span_first(*rest, fields_item_size(*rest));
    *rest = span_skip(*rest, quoted.size);
    Span value = span_skip(quoted, 1);
    return span_first(value, value.size - span_ends(value, "\""));
}

/* The last word before "=", so that a missing ";" does no harm. */
static Span take_name(Span *rest)
{
    Span before = take_until(rest, '=');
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
    while (field.size > 0) {
        Span found = take_name(&field);
        Span value = take_value(&field);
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
