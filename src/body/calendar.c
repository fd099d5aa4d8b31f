#include "body/calendar.h"

#include "html/markup.h"

static const char *const shown_properties[] = {
    "summary",      "description",  "x-alt-desc", "styled-description", "location",
    "comment",      "categories",   "contact",    "resources",          "name",
    "x-wr-calname", "x-wr-caldesc", NULL,
};

typedef struct Property {
    Span name;
    Span person; /* the parameter CN */
    Span value;
} Property;

void calendar_unfold(Span bytes, GString *out)
{
    while (bytes.size > 0) {
        Span line = span_cut(&bytes, '\n');
        line.size -= span_ends(line, "\r");
        span_append(out, line);
        if (span_starts(bytes, " ") || span_starts(bytes, "\t"))
            bytes = span_skip(bytes, 1);
        else
            g_string_append_c(out, '\n');
    }
}

/* Up to a ";" or ":" that stands outside quotes. */
static Span take_item(Span *rest)
{
    size_t size = 0;
    for (bool quoted = false; size < rest->size; size++) {
        char c = rest->bytes[size];
        quoted ^= c == '"';
        if (!quoted && (c == ';' || c == ':'))
            break;
    }
    Span item = span_first(*rest, size);
    *rest = span_skip(*rest, size);
    return item;
}

/* Returns false unless `line` is "name;parameter;parameter:value". */
static bool parse_property(Span line, Property *property)
{
    *property = (Property){take_item(&line), span_of(""), span_of("")};
    while (span_starts(line, ";")) {
        line = span_skip(line, 1);
        Span parameter = take_item(&line);
        if (span_is(span_cut(&parameter, '='), "cn"))
            property->person = parameter;
    }
    property->value = span_skip(line, 1);
    return line.size > 0 && span_index(property->name, ' ') == property->name.size;
}

/* Descriptions often hold HTML, which calendar programs show as such. */
static bool is_html(Span value)
{
    return span_has(value, "</") || span_has(value, "<br") || span_has(value, "<a href");
}

static void append_value(GString *html, Span value)
{
    g_autoptr(GString) text = g_string_sized_new(value.size);
    for (size_t i = 0; i < value.size; i++) {
        bool escaped = value.bytes[i] == '\\' && i + 1 < value.size;
        i += escaped;
        g_string_append_c(text,
                          escaped && ascii_lower(value.bytes[i]) == 'n' ? '\n' : value.bytes[i]);
    }
    if (is_html(value))
        span_append(html, span_of_string(text));
    else
        markup_append_text(html, span_of_string(text));
    g_string_append(html, "<br>");
}

static void append_property(GString *html, const Property *property)
{
    if (span_is_any(property->name, shown_properties)) {
        append_value(html, property->value);
    } else if (span_is(property->name, "organizer")) {
        append_value(html, property->person);
    } else if (span_starts(span_trim_start(property->value), "http")) {
        g_string_append(html, "<a href=\"");
        markup_append_text(html, property->value);
        g_string_append(html, "\"></a>");
    }
}

/* The values with markup come last, so that what they leave open hides no plain value. */
void calendar_to_html(Span calendar, GString *html)
{
    g_autoptr(GString) last = g_string_new(NULL);
    bool has_begun = false;
    while (calendar.size > 0) {
        Span line = span_cut(&calendar, '\n');
        Property property;
        has_begun = has_begun || span_has(line, "begin:v");
        GString *out = is_html(line) ? last : html;
        if (has_begun && parse_property(line, &property))
            append_property(out, &property);
        else
            append_value(out, line);
    }
    span_append(html, span_of_string(last));
}
