#include "html/tag_content.h"

static void add_decoded(Span value, char end, Entities *entities, GString *out)
{
    entities_decode(entities, value, true, out);
    g_string_append_c(out, end);
}

/* "5; URL='target'", of which only the delay and the target are needed (HTML, 4.2.5.3). */
static Span refresh_target(Span content)
{
    while (content.size > 0 && strchr("0123456789.;, \t\r\n", content.bytes[0]))
        content = span_skip(content, 1);
    if (span_starts(content, "url"))
        span_cut(&content, '=');
    content = span_trim_start(content);
    if (!span_starts(content, "'") && !span_starts(content, "\""))
        return content;
    Span quoted = span_skip(content, 1);
    return span_cut(&quoted, content.bytes[0]);
}

static void add_refresh(const Markup *tag, Entities *entities, GString *links)
{
    g_autoptr(GString) value = g_string_new(NULL);
    entities_decode(entities, markup_value(tag, ATTRIBUTE_HTTP_EQUIV), true, value);
    if (!span_is(span_trim(span_of_string(value)), "refresh"))
        return;
    g_string_truncate(value, 0);
    entities_decode(entities, markup_value(tag, ATTRIBUTE_CONTENT), true, value);
    span_append(links, refresh_target(span_of_string(value)));
    g_string_append_c(links, '\0');
}

void tag_content_add_links(const Markup *tag, Entities *entities, GString *links)
{
    for (Attribute i = ATTRIBUTE_FIRST_LINK; i <= ATTRIBUTE_LAST_LINK; i++)
        if (markup_has(tag, i))
            add_decoded(markup_value(tag, i), '\0', entities, links);
    if (markup_has(tag, ATTRIBUTE_HTTP_EQUIV))
        add_refresh(tag, entities, links);
    tag_content_add_script_links(markup_value(tag, ATTRIBUTE_ONLOAD), links);
    tag_content_add_script_links(markup_value(tag, ATTRIBUTE_ONCLICK), links);
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`';
}

/* Of the text between two quotes, whichever they are. */
void tag_content_add_script_links(Span script, GString *links)
{
    static const char *const starts[] = {"http:", "https:", NULL};
    while (script.size > 0) {
        size_t size = 0;
        while (size < script.size && !is_quote(script.bytes[size]))
            size++;
        if (span_starts_any(script, starts)) {
            span_append(links, span_first(script, size));
            g_string_append_c(links, '\0');
        }
        script = span_skip(script, size + 1);
    }
}

static bool shows_value(const Markup *tag)
{
    static const char *const unshown[] = {"hidden", "password", "checkbox", "radio", NULL};
    return span_is(tag->text, "input") && !span_is_any(markup_value(tag, ATTRIBUTE_TYPE), unshown);
}

void tag_content_add_label(const Markup *tag, Entities *entities, GString *labels)
{
    static const char *const images[] = {"img", "image", "area", "input", NULL};
    static const char *const fields[] = {"input", "textarea", NULL};
    if (markup_has(tag, ATTRIBUTE_ALT) && span_is_any(tag->text, images))
        add_decoded(markup_value(tag, ATTRIBUTE_ALT), '\n', entities, labels);
    if (markup_has(tag, ATTRIBUTE_VALUE) && shows_value(tag))
        add_decoded(markup_value(tag, ATTRIBUTE_VALUE), '\n', entities, labels);
    if (markup_has(tag, ATTRIBUTE_PLACEHOLDER) && span_is_any(tag->text, fields))
        add_decoded(markup_value(tag, ATTRIBUTE_PLACEHOLDER), '\n', entities, labels);
}
