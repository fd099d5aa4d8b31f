/* Cuts HTML into text and tags by HTML5's tokenizer rules, in linear time. Unlike a browser it
 * reads on after a comment, a quotation or an element that is never closed. */
#pragma once

#include "base/span.h"

typedef enum MarkupKind { MARKUP_TEXT, MARKUP_START, MARKUP_END, MARKUP_COMMENT } MarkupKind;

typedef enum Attribute {
    ATTRIBUTE_STYLE,
    ATTRIBUTE_CLASS,
    ATTRIBUTE_ID,
    ATTRIBUTE_HIDDEN,
    ATTRIBUTE_HREF,
    ATTRIBUTE_SRC,
    ATTRIBUTE_ACTION,
    ATTRIBUTE_FORMACTION,
    ATTRIBUTE_XLINK_HREF,
    ATTRIBUTE_DATA,
    ATTRIBUTE_BACKGROUND,
    ATTRIBUTE_BGCOLOR,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_TEXT,
    ATTRIBUTE_SIZE,
    ATTRIBUTE_MEDIA,
    ATTRIBUTE_DIR,
    ATTRIBUTE_OPEN,
    ATTRIBUTE_ALT,
    ATTRIBUTE_WIDTH,
    ATTRIBUTE_HEIGHT,
    ATTRIBUTE_TYPE,
    ATTRIBUTE_VALUE,
    ATTRIBUTE_PLACEHOLDER,
    ATTRIBUTE_HTTP_EQUIV,
    ATTRIBUTE_CONTENT,
    ATTRIBUTE_ONLOAD,
    ATTRIBUTE_ONCLICK,
    ATTRIBUTE_Y,
    ATTRIBUTE_DY,
    ATTRIBUTE_COUNT,
    ATTRIBUTE_FIRST_LINK = ATTRIBUTE_HREF,
    ATTRIBUTE_LAST_LINK = ATTRIBUTE_BACKGROUND,
} Attribute;

/* Character references are not yet decoded. */
typedef struct Markup {
    MarkupKind kind;
    Span text; /* or the name of a tag */
    unsigned attribute_count;
    unsigned present; /* a bit for each Attribute */
    Span values[ATTRIBUTE_COUNT];
} Markup;

/* Starts with `rest` and `cut_short` set and all else zero. */
typedef struct MarkupScanner {
    Span rest;
    bool cut_short; /* so what is open at the end may well have been closed later */
    bool no_comment_end;
    unsigned unclosed_elements;
} MarkupScanner;

/* For html_init. */
void markup_init(void);

/* Returns false at the end. */
bool markup_next(MarkupScanner *scanner, Markup *markup);

/* After the start tag of an element that holds no markup, such as <style>: takes its content. */
Span markup_take_raw(MarkupScanner *scanner, Span name);

/* Appends `text` as HTML, fit for an element or for an attribute in double quotes. */
void markup_append_text(GString *html, Span text);

static inline bool markup_has(const Markup *tag, Attribute attribute)
{
    return tag->present >> attribute & 1;
}

/* Empty if the tag lacks it. */
static inline Span markup_value(const Markup *tag, Attribute attribute)
{
    return markup_has(tag, attribute) ? tag->values[attribute] : span_of("");
}
