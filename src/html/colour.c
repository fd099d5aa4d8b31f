#include "html/colour.h"

#include <stdlib.h>

enum { CHANNEL_DIFFERENCE = 20, COLOUR_BYTES = 64 };

#define FAINTEST_ALPHA 0.1
#define SOLID_ALPHA 0.9

/* The basic names, and those that are all but white. */
static const struct {
    const char *name;
    Colour colour;
} names[] = {
    {"white", 0xffffff},
    {"black", 0x000000},
    {"red", 0xff0000},
    {"blue", 0x0000ff},
    {"green", 0x008000},
    {"yellow", 0xffff00},
    {"gray", 0x808080},
    {"grey", 0x808080},
    {"silver", 0xc0c0c0},
    {"navy", 0x000080},
    {"maroon", 0x800000},
    {"purple", 0x800080},
    {"teal", 0x008080},
    {"olive", 0x808000},
    {"lime", 0x00ff00},
    {"aqua", 0x00ffff},
    {"cyan", 0x00ffff},
    {"fuchsia", 0xff00ff},
    {"magenta", 0xff00ff},
    {"orange", 0xffa500},
    {"snow", 0xfffafa},
    {"ivory", 0xfffff0},
    {"azure", 0xf0ffff},
    {"ghostwhite", 0xf8f8ff},
    {"floralwhite", 0xfffaf0},
    {"whitesmoke", 0xf5f5f5},
    {"mintcream", 0xf5fffa},
    {"aliceblue", 0xf0f8ff},
    {"honeydew", 0xf0fff0},
    {"seashell", 0xfff5ee},
    {"transparent", COLOUR_CLEAR},
    {"none", COLOUR_CLEAR},
};

static Colour with_alpha(Colour colour, double alpha)
{
    if (alpha < FAINTEST_ALPHA)
        return COLOUR_CLEAR;
    return alpha < SOLID_ALPHA && colour >= 0 ? colour | COLOUR_TRANSLUCENT : colour;
}

static Colour parse_hex(Span digits)
{
    size_t width = digits.size > 4 ? 2 : 1;
    size_t channels = digits.size / width;
    if (channels < 3 || channels > 4 || digits.size % width != 0)
        return COLOUR_UNKNOWN;
    Colour colour = 0;
    for (size_t i = 0; i < channels; i++) {
        int high = g_ascii_xdigit_value(digits.bytes[i * width]);
        int low = g_ascii_xdigit_value(digits.bytes[i * width + width - 1]);
        if (high < 0 || low < 0)
            return COLOUR_UNKNOWN;
        int channel = high << 4 | low;
        colour = i < 3 ? colour << 8 | channel : with_alpha(colour, channel / 255.0);
    }
    return colour;
}

/* Reads up to four numbers as shares of 1; the first three are out of `scale` unless in percent. */
static int parse_arguments(Span text, double scale, double *shares)
{
    char buffer[COLOUR_BYTES];
    span_cut(&text, '(');
    span_lower(text, buffer, sizeof buffer);
    char *at = buffer;
    int count = 0;
    for (; count < 4; count++) {
        char *start = at + strspn(at, "%, /deg");
        double number = g_ascii_strtod(start, &at);
        if (at == start)
            break;
        number /= *at == '%' ? 100 : count < 3 ? scale : 1;
        shares[count] = number > 0 ? MIN(number, 1) : 0;
    }
    return count;
}

static Colour parse_function(Span text)
{
    bool rgb = span_starts(text, "rgb");
    double shares[4];
    int count = parse_arguments(text, rgb ? 255 : 100, shares);
    if (count < 3)
        return COLOUR_UNKNOWN;
    Colour colour = COLOUR_UNKNOWN;
    if (rgb)
        colour =
            (int)(shares[0] * 255) << 16 | (int)(shares[1] * 255) << 8 | (int)(shares[2] * 255);
    else if (shares[1] < 0.03 || shares[2] < 0.03 || shares[2] > 0.97) /* grey */
        colour = (int)(shares[2] * 255) * 0x010101;
    return count == 4 ? with_alpha(colour, shares[3]) : colour;
}

Colour colour_parse(Span text, bool in_attribute)
{
    text = span_trim(text);
    if (span_starts(text, "#"))
        return parse_hex(span_skip(text, 1));
    if (span_starts(text, "rgb") || span_starts(text, "hsl"))
        return in_attribute ? COLOUR_UNKNOWN : parse_function(text);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (span_is(text, names[i].name))
            return names[i].colour;
    return in_attribute && text.size == 6 ? parse_hex(text) : COLOUR_UNKNOWN;
}

bool colour_vanishes(Colour ink, Colour paper)
{
    if (paper < 0 || ink < 0) /* clear text over an image may be painted with it */
        return ink == COLOUR_CLEAR && paper >= 0;
    if (paper & COLOUR_TRANSLUCENT)
        return false;
    for (int shift = 0; shift < 24; shift += 8)
        if (abs((ink >> shift & 0xff) - (paper >> shift & 0xff)) > CHANNEL_DIFFERENCE)
            return false;
    return true;
}
