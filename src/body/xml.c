#include "body/xml.h"

#include "html/markup.h"

#define CDATA_START "<![cdata["
#define CDATA_END "]]>"

static Span without_prefix(Span name)
{
    size_t colon = span_index(name, ':');
    return colon < name.size ? span_skip(name, colon + 1) : name;
}

/* SVG has no line breaks: each piece of text says where it stands. */
static bool starts_line(const Markup *tag, Span name)
{
    return span_is(name, "text") || span_is(name, "foreignobject") ||
           markup_has(tag, ATTRIBUTE_Y) || markup_has(tag, ATTRIBUTE_DY);
}

static void append_tag(GString *html, const Markup *tag, Span source)
{
    Span name = without_prefix(tag->text);
    if (starts_line(tag, name))
        g_string_append_c(html, '\n');
    g_string_append(html, tag->kind == MARKUP_START ? "<" : "</");
    span_append(html, span_between(name.bytes, span_end(source)));
    if (tag->kind == MARKUP_START && span_ends(source, "/>")) {
        g_string_append(html, "</");
        span_append(html, name);
        g_string_append_c(html, '>');
    }
}

void xml_to_html(Span xml, GString *html)
{
    static const char *const code[] = {"script", "style", NULL};
    MarkupScanner scanner = {.rest = xml};
    Markup markup;
    bool is_code = false; /* in which HTML knows no character references */
    for (Span rest = xml; rest.size > 0; rest = scanner.rest) {
        if (span_starts(rest, CDATA_START)) {
            rest = span_skip(rest, strlen(CDATA_START));
            Span text = span_first(rest, span_find(rest, CDATA_END));
            if (is_code)
                span_append(html, text);
            else
                markup_append_text(html, text);
            scanner.rest = span_skip(rest, text.size + strlen(CDATA_END));
            continue;
        }
        markup_next(&scanner, &markup);
        Span source = span_between(rest.bytes, scanner.rest.bytes);
        if (markup.kind == MARKUP_START || markup.kind == MARKUP_END) {
            append_tag(html, &markup, source);
            is_code = markup.kind == MARKUP_START && !span_ends(source, "/>") &&
                      span_is_any(without_prefix(markup.text), code);
        } else if (markup.kind == MARKUP_TEXT) {
            span_append(html, source);
        }
    }
}
