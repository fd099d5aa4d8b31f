/* The CSS properties that decide whether text can be seen. */
#pragma once

#include "html/colour.h"

#include <stdint.h>

typedef enum Display {
    DISPLAY_NONE,
    DISPLAY_INLINE,
    DISPLAY_BLOCK,
    DISPLAY_BOX, /* any other that can be given a size, such as "flex" */
    DISPLAY_OTHER,
} Display;

/* Those after the first four only ever hide by being other than 0. */
typedef enum Property {
    STYLE_DISPLAY,
    STYLE_INK,
    STYLE_PAPER,
    STYLE_PAINTED, /* by an image, a shadow or the like, so that its colours tell nothing */
    STYLE_INVISIBLE,
    STYLE_TINY,
    STYLE_TRANSPARENT,
    STYLE_NO_HEIGHT,
    STYLE_NO_WIDTH,
    STYLE_NO_MAX_HEIGHT,
    STYLE_NO_MAX_WIDTH,
    STYLE_NO_ROOM, /* false if padding or a least size leaves some; true if not set */
    STYLE_CROPS,
    STYLE_CLIPPED,
    STYLE_CLIPPED_IF_PLACED,
    STYLE_POSITION,
    STYLE_TRANSFORMED_AWAY,
    STYLE_FAR_INDENT,
    STYLE_RIGHT_TO_LEFT,
    STYLE_OVERRIDES_DIRECTION,
    STYLE_FAR_LEFT,
    STYLE_FAR_TOP,
    STYLE_FAR_RIGHT,
    STYLE_FAR_MARGIN_LEFT,
    STYLE_FAR_MARGIN_TOP,
    STYLE_COUNT,
} Property;

/* Of two values the one with the higher rank holds. Rules of one rank add their position to it. */
enum {
    RANK_STEP = 1 << 16,
    RANK_ATTRIBUTE = 1,
    RANK_RULE = RANK_STEP,
    RANK_INLINE = 32 * RANK_STEP,
    RANK_IMPORTANT = 64 * RANK_STEP,
};

/* Starts as all zeros. */
typedef struct Style {
    uint32_t ranks[STYLE_COUNT]; /* 0 if not set */
    int values[STYLE_COUNT];
    uint32_t touched; /* a bit for each property that was ever set */
    uint64_t lineage; /* see stylesheet_apply */
} Style;

static inline void style_set(Style *style, Property property, int value, uint32_t rank)
{
    if (rank >= style->ranks[property]) {
        style->touched |= 1U << property;
        style->ranks[property] = rank;
        style->values[property] = value;
    }
}

static inline int style_get(const Style *style, Property property, int otherwise)
{
    return style->ranks[property] ? style->values[property] : otherwise;
}

/* For html_init. */
void style_init(void);

/* Reads "name: value; ...", which has no comments. */
void style_parse(Style *style, Span declarations, uint32_t rank);

/* Whether a width or a height leaves no room for text. */
bool style_is_no_extent(Span length);

/* Whether the element and all in it are out of sight, whatever those inside may say. `is_box`
 * says whether its tag makes it one that can be given a size. */
bool style_removes(const Style *style, bool is_box);

/* Takes comments and escapes out of CSS, in place. */
void style_clean(GString *css);
