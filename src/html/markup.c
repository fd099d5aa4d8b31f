#include "html/markup.h"

#include "mime/limits.h"

/* Looking for the end of an element that has none costs a pass over the rest. */
enum { UNCLOSED_SEARCHES = 16 };

static const Span attribute_names[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_STYLE] = SPAN("style"),
    [ATTRIBUTE_CLASS] = SPAN("class"),
    [ATTRIBUTE_ID] = SPAN("id"),
    [ATTRIBUTE_HIDDEN] = SPAN("hidden"),
    [ATTRIBUTE_HREF] = SPAN("href"),
    [ATTRIBUTE_SRC] = SPAN("src"),
    [ATTRIBUTE_ACTION] = SPAN("action"),
    [ATTRIBUTE_BACKGROUND] = SPAN("background"),
    [ATTRIBUTE_BGCOLOR] = SPAN("bgcolor"),
    [ATTRIBUTE_COLOR] = SPAN("color"),
    [ATTRIBUTE_TEXT] = SPAN("text"),
    [ATTRIBUTE_SIZE] = SPAN("size"),
    [ATTRIBUTE_MEDIA] = SPAN("media"),
    [ATTRIBUTE_FORMACTION] = SPAN("formaction"),
    [ATTRIBUTE_XLINK_HREF] = SPAN("xlink:href"),
    [ATTRIBUTE_DATA] = SPAN("data"),
    [ATTRIBUTE_DIR] = SPAN("dir"),
    [ATTRIBUTE_OPEN] = SPAN("open"),
    [ATTRIBUTE_ALT] = SPAN("alt"),
    [ATTRIBUTE_TYPE] = SPAN("type"),
    [ATTRIBUTE_VALUE] = SPAN("value"),
    [ATTRIBUTE_PLACEHOLDER] = SPAN("placeholder"),
    [ATTRIBUTE_HTTP_EQUIV] = SPAN("http-equiv"),
    [ATTRIBUTE_CONTENT] = SPAN("content"),
    [ATTRIBUTE_ONLOAD] = SPAN("onload"),
    [ATTRIBUTE_ONCLICK] = SPAN("onclick"),
    [ATTRIBUTE_Y] = SPAN("y"),
    [ATTRIBUTE_DY] = SPAN("dy"),
};

/* Takes bytes up to white space, ">" or one of the two stops. */
static Span take_until(Span *rest, char stop, char other_stop)
{
    const char *at = rest->bytes;
    const char *end = span_end(*rest);
    while (at < end && !g_ascii_isspace(*at) && *at != '>' && *at != stop && *at != other_stop)
        at++;
    Span taken = span_between(rest->bytes, at);
    *rest = span_between(at, end);
    return taken;
}

static Span take_value(Span *rest)
{
    *rest = span_trim_start(*rest);
    if (!span_starts(*rest, "="))
        return span_of("");
    *rest = span_trim_start(span_skip(*rest, 1));
    if (span_starts(*rest, "\"") || span_starts(*rest, "'")) {
        char quote = rest->bytes[0];
        *rest = span_skip(*rest, 1);
        if (span_index(*rest, quote) < rest->size)
            return span_cut(rest, quote);
    }
    return take_until(rest, '>', '>');
}

static void keep_attribute(Markup *tag, Span name, Span value)
{
    for (Attribute i = 0; i < ATTRIBUTE_COUNT; i++) {
        if (name.size == attribute_names[i].size && !markup_has(tag, i) &&
            span_starts(name, attribute_names[i].bytes)) {
            tag->present |= 1U << i;
            tag->values[i] = value;
        }
    }
}

static void take_tag(Span *rest, Markup *tag)
{
    tag->text = take_until(rest, '/', '/');
    tag->attribute_count = 0;
    tag->present = 0;
    while (rest->size > 0) {
        const char *start = rest->bytes;
        *rest = span_skip(*rest, 1);
        if (*start == '>')
            return;
        if (*start == '/' || g_ascii_isspace(*start))
            continue;
        Span name = span_between(start, span_end(take_until(rest, '/', '=')));
        Span value = take_value(rest);
        if (++tag->attribute_count <= LIMIT_HTML_ATTRIBUTES)
            keep_attribute(tag, name, value);
    }
}

/* `rest` starts after "<!", so that "<!-->" is a whole comment. */
static void skip_comment(MarkupScanner *scanner)
{
    Span rest = scanner->rest;
    while (!scanner->no_comment_end) {
        size_t offset = span_index(rest, '>');
        Span before = span_first(rest, offset);
        scanner->no_comment_end = offset == rest.size;
        rest = span_skip(rest, offset + 1);
        bool ends = span_ends(before, "--") || span_ends(before, "--!");
        if (scanner->no_comment_end ? scanner->cut_short : ends) {
            scanner->rest = rest;
            return;
        }
    }
    size_t next_tag = span_index(scanner->rest, '<');
    scanner->rest = span_skip(scanner->rest, next_tag < scanner->rest.size ? next_tag : 2);
}

static bool starts_with_letter(Span text)
{
    return text.size > 0 && g_ascii_isalpha(text.bytes[0]);
}

bool markup_next(MarkupScanner *scanner, Markup *markup)
{
    Span *rest = &scanner->rest;
    if (rest->size == 0)
        return false;
    Span after = span_skip(*rest, 1);
    bool opens = rest->bytes[0] == '<' && after.size > 0;
    if (opens && starts_with_letter(after)) {
        markup->kind = MARKUP_START;
        *rest = after;
        take_tag(rest, markup);
    } else if (opens && after.bytes[0] == '/' && starts_with_letter(span_skip(after, 1))) {
        markup->kind = MARKUP_END;
        *rest = span_skip(after, 1);
        take_tag(rest, markup);
    } else if (opens && span_starts(after, "!--")) {
        markup->kind = MARKUP_COMMENT;
        *rest = span_skip(after, 1);
        skip_comment(scanner);
    } else if (opens && (after.bytes[0] == '!' || after.bytes[0] == '?' || after.bytes[0] == '/')) {
        markup->kind = MARKUP_COMMENT;
        span_cut(rest, '>');
    } else {
        markup->kind = MARKUP_TEXT;
        markup->text = span_first(*rest, 1 + span_index(after, '<'));
        *rest = span_skip(*rest, markup->text.size);
    }
    return true;
}

static bool starts_with_end_tag(Span text, Span name)
{
    if (!span_starts(text, "</"))
        return false;
    text = span_first(span_skip(text, 2), name.size + 1);
    Span found = take_until(&text, '/', '/');
    return found.size == name.size && g_ascii_strncasecmp(found.bytes, name.bytes, name.size) == 0;
}

Span markup_take_raw(MarkupScanner *scanner, Span name)
{
    if (scanner->unclosed_elements == UNCLOSED_SEARCHES)
        return span_of("");
    Span rest = span_skip(scanner->rest, span_index(scanner->rest, '<'));
    while (rest.size > 0 && !starts_with_end_tag(rest, name))
        rest = span_skip(rest, 1 + span_index(span_skip(rest, 1), '<'));
    if (rest.size == 0 && !scanner->cut_short) {
        scanner->unclosed_elements++;
        return span_of("");
    }
    Span content = span_between(scanner->rest.bytes, rest.bytes);
    scanner->rest = rest;
    return content;
}

void markup_append_text(GString *html, Span text)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.bytes[i];
        if (c == '<' || c == '&' || c == '"')
            g_string_append(html, c == '<' ? "&lt;" : c == '&' ? "&amp;" : "&quot;");
        else
            g_string_append_c(html, c);
    }
}
