#include "html/html.h"

#include "html/elements.h"
#include "html/entities.h"
#include "html/stylesheet.h"
#include "html/tag_content.h"

enum { TAG_NAME_BYTES = 24, TITLE_BYTES = 200 };

typedef struct Reader {
    Html html;
    MarkupScanner scanner;
    Stylesheet sheet;
    GString *scratch;
    GString *labels;  /* they follow the text, so that an image in a word does not split it */
    bool in_tail;     /* whose elements were opened in what was cut out */
    bool interrupted; /* by markup, since the last visible text */
    bool has_text;    /* visible or not */
    bool styled_late; /* a rule came after text that it may hide */
    bool is_reversed; /* an override of the text's direction is open */
    bool sheet_is_read;
    Entities entities;
    Elements elements;
} Reader;

static Span decode_into_scratch(Reader *reader, Span text, bool in_attribute)
{
    g_string_truncate(reader->scratch, 0);
    entities_decode(&reader->entities, text, in_attribute, reader->scratch);
    return span_of_string(reader->scratch);
}

static void end_line(GString *text)
{
    if (text->len > 0 && text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
}

/* Marks reversed text as plain text would, with RIGHT-TO-LEFT OVERRIDE and the mark that ends it.
 */
static void set_reversed(Reader *reader, bool is_reversed)
{
    if (is_reversed != reader->is_reversed)
        g_string_append_unichar(reader->html.text, is_reversed ? 0x202e : 0x202c);
    reader->is_reversed = is_reversed;
}

static void break_words(Reader *reader)
{
    set_reversed(reader, false);
    end_line(reader->html.text);
}

static Oddities how_hidden(const Look *look)
{
    if (look->removed || look->invisible)
        return ODD_HIDDEN_TEXT;
    if (look->tiny)
        return ODD_TINY_TEXT;
    return colour_vanishes(look->ink, look->paper) ? ODD_SAME_COLOUR : 0;
}

/* Designers hide spaces to lay out a reader; that is no trick. */
static void take_hidden_text(Reader *reader, Span text, Oddities how)
{
    text = decode_into_scratch(reader, text, false);
    const char *at = text.bytes;
    while (at < span_end(text) && !g_unichar_isalnum(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    if (at < span_end(text))
        reader->html.oddities |= how;
    if (at < span_end(text) || reader->html.hidden_text->len > 0)
        span_append(reader->html.hidden_text, text);
    if (how == ODD_SAME_COLOUR && span_trim(text).size == 0)
        g_string_append_c(reader->html.text, ' ');
}

static void take_text(Reader *reader, Span text)
{
    reader->has_text = reader->has_text || span_trim_start(text).size > 0;
    const Look *look = elements_look(&reader->elements);
    Oddities how = how_hidden(look);
    if (how) {
        take_hidden_text(reader, text, how);
        return;
    }
    end_line(reader->html.hidden_text);
    set_reversed(reader, look->reversed);
    GString *out = reader->html.text;
    size_t joint = out->len;
    reader->html.oddities |= entities_decode(&reader->entities, text, false, out);
    if (reader->interrupted && joint > 0 && g_ascii_isalpha(out->str[joint - 1]) &&
        g_ascii_isalpha(out->str[joint]))
        reader->html.oddities |= ODD_SPLIT_WORD;
    reader->interrupted = false;
}

static void set_colour(Style *style, Property property, const Markup *tag, Attribute attribute)
{
    Span value = markup_value(tag, attribute);
    Colour colour = value.size > 0 ? colour_parse(value, true) : COLOUR_CLEAR;
    if (colour != COLOUR_CLEAR)
        style_set(style, property, colour, RANK_ATTRIBUTE);
}

static void apply_attributes(const Markup *markup, Tag tag, Style *style)
{
    if (markup_has(markup, ATTRIBUTE_HIDDEN))
        style_set(style, STYLE_DISPLAY, DISPLAY_NONE, RANK_ATTRIBUTE);
    if (markup_has(markup, ATTRIBUTE_HREF)) /* links have a colour of their own */
        style_set(style, STYLE_INK, COLOUR_UNKNOWN, RANK_ATTRIBUTE);
    if (tag.traits & TAG_ROOT)
        set_colour(style, STYLE_INK, markup, ATTRIBUTE_TEXT);
    if (tag.traits & (TAG_ROOT | TAG_TABLE | TAG_ROWS | TAG_CELL) ||
        span_is(markup->text, "marquee"))
        set_colour(style, STYLE_PAPER, markup, ATTRIBUTE_BGCOLOR);
    if (markup_value(markup, ATTRIBUTE_BACKGROUND).size > 0)
        style_set(style, STYLE_PAINTED, true, RANK_ATTRIBUTE);
    if (markup_has(markup, ATTRIBUTE_DIR))
        style_set(style, STYLE_RIGHT_TO_LEFT, span_is(markup_value(markup, ATTRIBUTE_DIR), "rtl"),
                  RANK_ATTRIBUTE);
    if (!span_is(markup->text, "font"))
        return;
    set_colour(style, STYLE_INK, markup, ATTRIBUTE_COLOR);
    if (markup_has(markup, ATTRIBUTE_SIZE)) /* even the smallest can be read */
        style_set(style, STYLE_TINY, false, RANK_ATTRIBUTE);
}

/* What a browser does with such an element by itself. */
static void apply_defaults(const Markup *markup, Style *style)
{
    static const char *const controls[] = {"button", "select", "textarea", NULL};
    static const char *const foldable[] = {"details", "dialog", NULL};
    static const char *const removed[] = {"datalist", "dialog", "rp", NULL};
    Span name = markup->text;
    if (span_is(name, "bdo")) {
        style_set(style, STYLE_OVERRIDES_DIRECTION, true, RANK_ATTRIBUTE);
    } else if (span_is_any(name, controls)) {
        style_set(style, STYLE_INK, COLOUR_UNKNOWN, RANK_ATTRIBUTE);
        style_set(style, STYLE_TINY, false, RANK_ATTRIBUTE);
    } else if (span_is_any(name, foldable) && markup_has(markup, ATTRIBUTE_OPEN)) {
        return;
    } else if (span_is_any(name, removed)) {
        style_set(style, STYLE_DISPLAY, DISPLAY_NONE, RANK_ATTRIBUTE);
    } else { /* what is folded away, or stands in for a player or a gauge */
        style_set(style, STYLE_INVISIBLE, !span_is(name, "summary"), RANK_ATTRIBUTE);
    }
}

static Style style_of(Reader *reader, const Markup *markup, Tag tag)
{
    Style style = {0};
    if (tag.traits & TAG_STYLED)
        apply_defaults(markup, &style);
    if (markup->present)
        apply_attributes(markup, tag, &style);
    style.lineage = reader->elements.open[reader->elements.depth - 1].style.lineage;
    stylesheet_apply(&reader->sheet, markup,
                     span_between(markup->text.bytes, reader->scanner.rest.bytes), &style);
    if (markup_has(markup, ATTRIBUTE_STYLE)) {
        decode_into_scratch(reader, markup_value(markup, ATTRIBUTE_STYLE), true);
        style_clean(reader->scratch);
        style_parse(&style, span_of_string(reader->scratch), RANK_INLINE);
    }
    return style;
}

static void take_stylesheet(Reader *reader, const Markup *markup, Span css)
{
    Span type = span_trim(markup_value(markup, ATTRIBUTE_TYPE));
    if (reader->sheet_is_read || (type.size > 0 && !span_is(type, "text/css")))
        return;
    g_string_truncate(reader->scratch, 0);
    span_append(reader->scratch, css);
    style_clean(reader->scratch);
    reader->html.oddities |= stylesheet_add(&reader->sheet, span_of_string(reader->scratch),
                                            markup_value(markup, ATTRIBUTE_MEDIA));
    reader->styled_late |= reader->sheet.rules && (reader->has_text || reader->elements.depth > 2);
}

/* Alt text is cut to the size of its image. */
static bool is_speck(const Markup *markup, const Style *style)
{
    return markup_has(markup, ATTRIBUTE_ALT) &&
           (style_get(style, STYLE_NO_WIDTH,
                      style_is_no_extent(markup_value(markup, ATTRIBUTE_WIDTH))) ||
            style_get(style, STYLE_NO_HEIGHT,
                      style_is_no_extent(markup_value(markup, ATTRIBUTE_HEIGHT))));
}

static void note_tag(Reader *reader, const Markup *markup, Span name, const Style *style,
                     const Look *look)
{
    Html *html = &reader->html;
    bool is_hidden = look->removed || look->invisible;
    if (!look->removed)
        span_append(html->tags, (Span){name.bytes, name.size + 1});
    tag_content_add_links(markup, &reader->entities, is_hidden ? html->hidden_links : html->links);
    tag_content_add_label(markup, &reader->entities,
                          is_hidden || is_speck(markup, style) ? html->hidden_text
                                                               : reader->labels);
}

static void take_start_tag(Reader *reader, const Markup *markup, Span name)
{
    Tag tag = tag_of(name);
    Style style = style_of(reader, markup, tag);
    const Element *element = elements_open(&reader->elements, tag, &style);
    if (element ? element->breaks_words : reader->in_tail)
        break_words(reader);
    if (tag.traits & TAG_BLOCK)
        end_line(reader->html.hidden_text);
    note_tag(reader, markup, name, &style,
             element ? &element->look : elements_look(&reader->elements));
    if (markup->attribute_count > LIMIT_HTML_ATTRIBUTES)
        reader->html.oddities |= ODD_HTML_ATTRIBUTES;
    if (tag.traits & TAG_RAW) {
        Span content = markup_take_raw(&reader->scanner, name);
        if (span_is(name, "style"))
            take_stylesheet(reader, markup, content);
        else if (span_is(name, "script"))
            tag_content_add_script_links(content, reader->html.links);
        else if (content.size > TITLE_BYTES) /* some mail programs drop the tag and show it */
            entities_decode(&reader->entities, content, false, reader->html.hidden_text);
    }
}

static void take_end_tag(Reader *reader, Span name)
{
    Tag tag = tag_of(name);
    const Element *element = elements_close(&reader->elements, tag);
    if (tag.traits & TAG_BLOCK)
        end_line(reader->html.hidden_text);
    bool breaks_anyway =
        span_is(name, "p") || span_is(name, "br") || (reader->in_tail && tag.traits & TAG_BLOCK);
    if (element ? element->breaks_words
                : breaks_anyway && !elements_look(&reader->elements)->removed)
        break_words(reader);
}

static void read_piece(Reader *reader, Span piece, bool cut_short)
{
    reader->scanner = (MarkupScanner){.rest = piece, .cut_short = cut_short};
    elements_init(&reader->elements);
    if (reader->in_tail) { /* its colours and classes were set in what was cut out */
        Element *page = &reader->elements.open[0];
        page->look.paper = page->look.ink = COLOUR_UNKNOWN;
        page->style.lineage = UINT64_MAX;
    }
    reader->sheet.seen = reader->elements.open[0].style.lineage;
    Markup markup;
    while (markup_next(&reader->scanner, &markup)) {
        char name[TAG_NAME_BYTES];
        if (markup.kind == MARKUP_TEXT)
            take_text(reader, markup.text);
        else if (markup.kind == MARKUP_START)
            take_start_tag(reader, &markup, span_lower(markup.text, name, sizeof name));
        else if (markup.kind == MARKUP_END)
            take_end_tag(reader, span_lower(markup.text, name, sizeof name));
        reader->interrupted |= markup.kind != MARKUP_TEXT;
    }
    reader->html.oddities |= reader->elements.oddities;
    break_words(reader);
    span_append(reader->html.text, span_of_string(reader->labels));
    g_string_truncate(reader->labels, 0);
}

/* The cut may lie in a tag, a comment or a style sheet. */
static Span skip_broken_start(Span tail)
{
    Span before = span_first(tail, span_index(tail, '<'));
    Span rest = span_skip(tail, before.size);
    if (span_starts(rest, "</style") || span_starts(rest, "</script"))
        return rest;
    size_t tag_end = span_index(before, '>');
    return tag_end < before.size ? span_skip(tail, tag_end + 1) : tail;
}

static void read_pieces(Reader *reader, Span head, Span tail)
{
    reader->in_tail = false;
    read_piece(reader, head, tail.size > 0);
    if (tail.size == 0)
        return;
    reader->in_tail = true;
    read_piece(reader, skip_broken_start(tail), false);
}

static Html html_new(size_t source_size, Oddities oddities)
{
    return (Html){g_string_sized_new(source_size / 2),
                  g_string_sized_new(source_size / 16),
                  g_string_sized_new(source_size / 16),
                  g_string_new(NULL),
                  g_string_new(NULL),
                  oddities};
}

void html_init(void)
{
    markup_init();
    tags_init();
    style_init();
}

Html html_read(Span head, Span tail)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) labels = g_string_new(NULL);
    g_autofree Reader *reader = g_malloc(sizeof *reader);
    memset(reader, 0, offsetof(Reader, elements)); /* those are large, and seldom all used */
    reader->html = html_new(head.size, 0);
    reader->scratch = scratch;
    reader->labels = labels;
    read_pieces(reader, head, tail);
    if (reader->styled_late) {
        reader->sheet_is_read = true;
        html_clear(&reader->html);
        reader->html = html_new(head.size, reader->html.oddities & ODD_STYLE_RULES);
        read_pieces(reader, head, tail);
    }
    stylesheet_clear(&reader->sheet);
    return reader->html;
}

void html_clear(Html *html)
{
    g_string_free(html->text, TRUE);
    g_string_free(html->tags, TRUE);
    g_string_free(html->links, TRUE);
    g_string_free(html->hidden_text, TRUE);
    g_string_free(html->hidden_links, TRUE);
}
