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
    ATTRIBUTE_BACKGROUND,
    ATTRIBUTE_BGCOLOR,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_TEXT,
    ATTRIBUTE_SIZE,
    ATTRIBUTE_MEDIA,
    ATTRIBUTE_COUNT,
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

/* Returns false at the end. */
bool markup_next(MarkupScanner *scanner, Markup *markup);

/* After the start tag of an element that holds no markup, such as <style>: takes its content. */
Span markup_take_raw(MarkupScanner *scanner, Span name);

static inline bool markup_has(const Markup *tag, Attribute attribute)
{
    return tag->present >> attribute & 1;
}

/* Empty if the tag lacks it. */
static inline Span markup_value(const Markup *tag, Attribute attribute)
{
    return markup_has(tag, attribute) ? tag->values[attribute] : span_of("");
}
