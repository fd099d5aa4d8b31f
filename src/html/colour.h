/* Colours as HTML and CSS write them. */
#pragma once

#include "base/span.h"

/* 0xRRGGBB, or one of the negative values below. */
typedef int Colour;

enum {
    COLOUR_BLACK = 0,
    COLOUR_WHITE = 0xffffff,
    COLOUR_TRANSLUCENT = 1 << 24, /* is added to a colour that lets another show through */
    COLOUR_UNKNOWN = -1,          /* also an image */
    COLOUR_CLEAR = -2,
};

/* Only HTML's attributes may leave out the "#". */
Colour colour_parse(Span text, bool in_attribute);

/* Whether text in `ink` cannot be read on `paper`. */
bool colour_vanishes(Colour ink, Colour paper);
