#include "html/markup.h"

#include "html/name_index.h"
#include "mime/limits.h"

/* Looking for the end of an element that has none costs a pass over the rest. */
enum { UNCLOSED_SEARCHES = 16 };

static const char *const attribute_names[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_STYLE] = "style",
    [ATTRIBUTE_CLASS] = "class",
    [ATTRIBUTE_ID] = "id",
    [ATTRIBUTE_HIDDEN] = "hidden",
    [ATTRIBUTE_HREF] = "href",
    [ATTRIBUTE_SRC] = "src",
    [ATTRIBUTE_ACTION] = "action",
    [ATTRIBUTE_BACKGROUND] = "background",
    [ATTRIBUTE_BGCOLOR] = "bgcolor",
    [ATTRIBUTE_COLOR] = "color",
    [ATTRIBUTE_TEXT] = "text",
    [ATTRIBUTE_SIZE] = "size",
    [ATTRIBUTE_MEDIA] = "media",
    [ATTRIBUTE_FORMACTION] = "formaction",
    [ATTRIBUTE_XLINK_HREF] = "xlink:href",
    [ATTRIBUTE_DATA] = "data",
    [ATTRIBUTE_DIR] = "dir",
    [ATTRIBUTE_OPEN] = "open",
    [ATTRIBUTE_ALT] = "alt",
    [ATTRIBUTE_WIDTH] = "width",
    [ATTRIBUTE_HEIGHT] = "height",
    [ATTRIBUTE_TYPE] = "type",
    [ATTRIBUTE_VALUE] = "value",
    [ATTRIBUTE_PLACEHOLDER] = "placeholder",
    [ATTRIBUTE_HTTP_EQUIV] = "http-equiv",
    [ATTRIBUTE_CONTENT] = "content",
    [ATTRIBUTE_ONLOAD] = "onload",
    [ATTRIBUTE_ONCLICK] = "onclick",
    [ATTRIBUTE_Y] = "y",
    [ATTRIBUTE_DY] = "dy",
};

static NameIndex attribute_index;

void markup_init(void)
{
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
        name_index_add(&attribute_index, attribute_names[i], i);
}

enum { ENDS_VALUE = 1, ENDS_TAG_NAME = 2, ENDS_NAME = 4, ENDS_ALL = 7 };

static const guint8 byte_classes[UCHAR_MAX + 1] = {
    [' '] = ENDS_ALL,
    ['\t'] = ENDS_ALL,
    ['\n'] = ENDS_ALL,
    ['\f'] = ENDS_ALL,
    ['\r'] = ENDS_ALL,
    ['>'] = ENDS_ALL,
    ['/'] = ENDS_TAG_NAME | ENDS_NAME,
    ['='] = ENDS_NAME,
};

static inline Span take_until(Span *rest, unsigned class)
{
    size_t size = 0;
    while (size < rest->size && !(byte_classes[(guchar)rest->bytes[size]] & class))
        size++;
    Span taken = {rest->bytes, size};
    *rest = (Span){rest->bytes + size, rest->size - size};
    return taken;
}

static inline Span take_value(Span *rest)
{
    *rest = span_trim_start(*rest);
    if (!span_starts(*rest, "="))
        return span_of("");
    *rest = span_trim_start(span_skip(*rest, 1));
    if (span_starts(*rest, "\"") || span_starts(*rest, "'")) {
        char quote = rest->bytes[0];
        *rest = span_skip(*rest, 1);
        Span value = span_first(*rest, span_index(*rest, quote));
        if (value.size < rest->size) {
            *rest = span_skip(*rest, value.size + 1);
            return value;
        }
    }
    return take_until(rest, ENDS_VALUE);
}

static void keep_attribute(Markup *tag, Span name, Span value)
{
    int attribute = name_index_find(&attribute_index, name);
    if (attribute != NO_NAME && !markup_has(tag, attribute)) {
        tag->present |= 1U << attribute;
        tag->values[attribute] = value;
    }
}

/* Returns what follows the tag. */
static Span take_tag(Span rest, Markup *tag)
{
    tag->text = take_until(&rest, ENDS_TAG_NAME);
    tag->attribute_count = 0;
    tag->present = 0;
    while (rest.size > 0) {
        const char *start = rest.bytes;
        rest = span_skip(rest, 1);
        if (*start == '>')
            break;
        if (byte_classes[(guchar)*start] & ENDS_TAG_NAME)
            continue;
        Span name = span_between(start, span_end(take_until(&rest, ENDS_NAME)));
        Span value = take_value(&rest);
        if (++tag->attribute_count <= LIMIT_HTML_ATTRIBUTES)
            keep_attribute(tag, name, value);
    }
    return rest;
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
        *rest = take_tag(after, markup);
    } else if (opens && after.bytes[0] == '/' && starts_with_letter(span_skip(after, 1))) {
        markup->kind = MARKUP_END;
        *rest = take_tag(span_skip(after, 1), markup);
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
    Span found = take_until(&text, ENDS_TAG_NAME);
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
