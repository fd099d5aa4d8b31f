/* The open elements of an HTML text, and so how text at this point would look. They close as in a
 * browser, in the cases that decide what is hidden. */
#pragma once

#include "html/style.h"
#include "mime/limits.h"
#include "mime/oddity.h"

typedef enum Trait {
    TAG_BLOCK = 1 << 0,      /* stands apart from the text around it */
    TAG_VOID = 1 << 1,       /* has no content */
    TAG_RAW = 1 << 2,        /* its content is neither markup nor shown */
    TAG_FORMATTING = 1 << 3, /* outlives the block that it was opened in */
    TAG_ITEM = 1 << 4,       /* ends an open one of its name */
    TAG_TABLE = 1 << 5,
    TAG_ROWS = 1 << 6,
    TAG_CELL = 1 << 7,
    TAG_LIST = 1 << 8,
    TAG_ROOT = 1 << 9,    /* never closes */
    TAG_STYLED = 1 << 10, /* a browser gives its content a look of its own */
} Trait;

typedef struct Tag {
    guint hash;
    unsigned traits;
} Tag;

/* For html_init. */
void tags_init(void);

/* `name` is in lower case, and followed by a NUL. */
Tag tag_of(Span name);

typedef struct Look {
    Colour ink;
    Colour paper;
    bool removed;
    bool invisible;
    bool tiny;
    bool right_to_left;
    bool reversed;
} Look;

typedef struct Element {
    Tag tag;
    bool breaks_words;
    Look look;
    Style style;
} Element;

typedef struct Elements {
    size_t depth;
    Oddities oddities;
    Element open[LIMIT_HTML_DEPTH]; /* the first stands for the page */
} Elements;

void elements_init(Elements *elements);

/* Both return the element, which lasts until the next call, or NULL if the tag has no effect. */
const Element *elements_open(Elements *elements, Tag tag, const Style *style);
const Element *elements_close(Elements *elements, Tag tag);

const Look *elements_look(const Elements *elements);
