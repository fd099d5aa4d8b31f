#include "html/style.h"

#include "html/name_index.h"

#include <limits.h>

enum {
    NO_VALUE = INT_MIN,
    TINY_PIXELS = 3,
    FAR_PIXELS = 900,
    PIXELS_PER_EM = 16,
};

enum { POSITION_STATIC, POSITION_RELATIVE, POSITION_PLACED /* outside the flow of text */ };

/* Returns false if `text` does not start with a number. */
static bool parse_number(Span *text, double *number)
{
    bool negative = span_starts(*text, "-");
    size_t size = negative || span_starts(*text, "+");
    double place = 1;
    bool fraction = false;
    bool digits = false;
    for (*number = 0; size < text->size; size++) {
        char c = text->bytes[size];
        if (c == '.' && !fraction) {
            fraction = true;
        } else if (g_ascii_isdigit(c)) {
            place /= fraction ? 10 : 1;
            *number = *number * (fraction ? 1 : 10) + (c - '0') * place;
            digits = true;
        } else {
            break;
        }
    }
    *number = negative ? -*number : *number;
    *text = span_skip(*text, size);
    return digits;
}

/* Roughly; a percentage is of the font's size. Returns false for a unit that is not known. */
static bool parse_pixels(Span text, double *pixels)
{
    /* clang-format off */
    static const struct {
        const char *name;
        double pixels;
    } units[] = {
        {"px", 1}, {"", 1}, {"pt", 1.33}, {"%", PIXELS_PER_EM / 100.0}, {"em", PIXELS_PER_EM},
        {"rem", PIXELS_PER_EM}, {"pc", 16}, {"ex", 8}, {"ch", 8}, {"vw", 10}, {"vh", 10},
        {"mm", 3.8}, {"cm", 38}, {"in", 96},
    };
    /* clang-format on */
    if (!parse_number(&text, pixels))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (span_is(text, units[i].name)) {
            *pixels *= units[i].pixels;
            return true;
        }
    }
    return false;
}

static int read_display(Span value)
{
    if (span_is(value, "none"))
        return DISPLAY_NONE;
    if (span_is(value, "inline") || span_is(value, "contents"))
        return DISPLAY_INLINE;
    if (span_is(value, "block"))
        return DISPLAY_BLOCK;
    return span_ends(value, "block") || span_ends(value, "flex") || span_ends(value, "grid")
               ? DISPLAY_BOX
               : DISPLAY_OTHER;
}

static int read_ink(Span value)
{
    return span_is(value, "none") ? NO_VALUE : colour_parse(value, false);
}

static int read_paper(Span value)
{
    return span_index(value, '(') < value.size && span_has(value, "url")
               ? COLOUR_UNKNOWN
               : colour_parse(value, false);
}

static int read_paint(Span value)
{
    return span_is(value, "none") ? NO_VALUE : true;
}

static int read_hidden(Span value)
{
    return span_is(value, "hidden") || span_is(value, "collapse") || span_is(value, "clip");
}

static int read_overflow(Span value)
{
    return read_hidden(value) || span_is(value, "auto") || span_is(value, "scroll");
}

/* A share of a tiny size is still tiny, so an ordinary share says nothing. A large multiple
 * may be legible. */
static int read_font_size(Span value)
{
    double pixels;
    if (!parse_pixels(value, &pixels))
        return span_is(value, "inherit") ? NO_VALUE : false;
    if (pixels < 0)
        return NO_VALUE;
    bool relative = span_ends(value, "%") || (span_ends(value, "em") && !span_ends(value, "rem"));
    return pixels < TINY_PIXELS                               ? true
           : relative && pixels < TINY_PIXELS * PIXELS_PER_EM ? NO_VALUE
                                                              : false;
}

static int read_font(Span value)
{
    while (value.size > 0) {
        Span item = span_cut(&value, ' ');
        Span size = span_cut(&item, '/');
        Span unit = size;
        double number;
        if (parse_number(&unit, &number) && (unit.size > 0 || number == 0))
            return read_font_size(size);
    }
    return false;
}

static int read_opacity(Span value)
{
    double share;
    return parse_number(&value, &share) &&
           (span_is(value, "%") ? share < 10 : value.size == 0 && share < 0.1);
}

bool style_is_no_extent(Span length)
{
    double pixels;
    return parse_pixels(length, &pixels) && pixels >= 0 &&
           pixels <= (span_ends(length, "%") ? 0 : 1);
}

static int read_extent(Span value)
{
    return style_is_no_extent(value);
}

/* One small length does not undo a large one elsewhere. */
static int read_room(Span value)
{
    while (value.size > 0) {
        double pixels;
        if (parse_pixels(span_cut(&value, ' '), &pixels) && pixels >= TINY_PIXELS)
            return false;
    }
    return NO_VALUE;
}

static int read_position(Span value)
{
    if (span_is(value, "absolute") || span_is(value, "fixed"))
        return POSITION_PLACED;
    return span_is(value, "relative") ? POSITION_RELATIVE : POSITION_STATIC;
}

static int read_direction(Span value)
{
    return span_is(value, "rtl");
}

static int read_override(Span value)
{
    return span_ends(value, "-override");
}

static int read_offset(Span value)
{
    double pixels;
    return parse_pixels(value, &pixels) && pixels < -FAR_PIXELS;
}

/* Whether one function, such as "rect(0 0 0 0)" or "scale(0)", leaves nothing to see. */
static int read_shape(Span value)
{
    Span name = span_cut(&value, '(');
    double most = -1;
    for (Span arguments = span_cut(&value, ')'); arguments.size > 0;) {
        Span item = span_trim(span_cut(&arguments, ','));
        do {
            Span word = span_cut(&item, ' ');
            double number = 0;
            if (word.size > 0 && !parse_number(&word, &number))
                return false;
            most = MAX(most, ABS(number));
            if (span_is(name, "inset"))
                return span_is(word, "%") && number >= 50;
        } while (item.size > 0);
    }
    static const char *const outlines[] = {"rect", "circle", "polygon", NULL};
    return value.size == 0 && most >= 0 &&
           (span_is_any(name, outlines)
                ? most <= 1
                : (span_starts(name, "scale") || span_is(name, "opacity")) && most < 0.1);
}

static const struct {
    const char *name;
    Property property;
    int (*read)(Span value);
} properties[] = {
    {"color", STYLE_INK, read_ink},
    {"font-size", STYLE_TINY, read_font_size},
    {"display", STYLE_DISPLAY, read_display},
    {"background", STYLE_PAPER, read_paper},
    {"background-color", STYLE_PAPER, read_paper},
    {"background-image", STYLE_PAINTED, read_paint},
    {"text-shadow", STYLE_PAINTED, read_paint},
    {"-webkit-text-fill-color", STYLE_PAINTED, read_paint},
    {"-webkit-text-stroke", STYLE_PAINTED, read_paint},
    {"fill", STYLE_PAINTED, read_paint},
    {"font", STYLE_TINY, read_font},
    {"visibility", STYLE_INVISIBLE, read_hidden},
    {"opacity", STYLE_TRANSPARENT, read_opacity},
    {"height", STYLE_NO_HEIGHT, read_extent},
    {"max-height", STYLE_NO_MAX_HEIGHT, read_extent},
    {"width", STYLE_NO_WIDTH, read_extent},
    {"max-width", STYLE_NO_MAX_WIDTH, read_extent},
    {"min-height", STYLE_NO_ROOM, read_room},
    {"min-width", STYLE_NO_ROOM, read_room},
    {"padding", STYLE_NO_ROOM, read_room},
    {"padding-top", STYLE_NO_ROOM, read_room},
    {"padding-bottom", STYLE_NO_ROOM, read_room},
    {"overflow", STYLE_CROPS, read_overflow},
    {"overflow-x", STYLE_CROPS, read_overflow},
    {"overflow-y", STYLE_CROPS, read_overflow},
    {"position", STYLE_POSITION, read_position},
    {"left", STYLE_FAR_LEFT, read_offset},
    {"top", STYLE_FAR_TOP, read_offset},
    {"right", STYLE_FAR_RIGHT, read_offset},
    {"margin-left", STYLE_FAR_MARGIN_LEFT, read_offset},
    {"margin-top", STYLE_FAR_MARGIN_TOP, read_offset},
    {"text-indent", STYLE_FAR_INDENT, read_offset},
    {"clip", STYLE_CLIPPED_IF_PLACED, read_shape},
    {"clip-path", STYLE_CLIPPED, read_shape},
    {"filter", STYLE_CLIPPED, read_shape},
    {"transform", STYLE_TRANSFORMED_AWAY, read_shape},
    {"direction", STYLE_RIGHT_TO_LEFT, read_direction},
    {"unicode-bidi", STYLE_OVERRIDES_DIRECTION, read_override},
};

static NameIndex property_index;

void style_init(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        name_index_add(&property_index, properties[i].name, i);
}

/* Up to a ";" that stands outside quotes and brackets. */
static Span take_declaration(Span *rest)
{
    static const char ends[UCHAR_MAX + 1] = {['"'] = '"', ['\''] = '\'', ['('] = ')', [';'] = ';'};
    size_t size = 0;
    for (char end; size < rest->size && (end = ends[(guchar)rest->bytes[size]]) != ';'; size++)
        if (end)
            size += 1 + span_index(span_skip(*rest, size + 1), end);
    Span declaration = span_first(*rest, size);
    *rest = span_skip(*rest, size + 1);
    return declaration;
}

void style_parse(Style *style, Span declarations, uint32_t rank)
{
    while (declarations.size > 0) {
        Span rest = take_declaration(&declarations);
        int i = name_index_find(&property_index, span_trim(span_cut(&rest, ':')));
        int value = i == NO_NAME ? NO_VALUE : properties[i].read(span_trim(span_cut(&rest, '!')));
        if (value == NO_VALUE || (rest.size > 0 && !span_is(span_trim(rest), "important")))
            continue;
        style_set(style, properties[i].property, value,
                  rank + (rest.size > 0 ? RANK_IMPORTANT : 0));
        if (properties[i].property == STYLE_PAPER && value == COLOUR_UNKNOWN)
            style_set(style, STYLE_PAINTED, true, rank); /* an image outlasts a later colour */
    }
}

bool style_removes(const Style *style, bool is_box)
{
    const int *is = style->values;
    Display display = style_get(style, STYLE_DISPLAY, is_box ? DISPLAY_BLOCK : DISPLAY_INLINE);
    bool is_placed = is[STYLE_POSITION] == POSITION_PLACED;
    if (display == DISPLAY_NONE || is[STYLE_TRANSPARENT] || is[STYLE_CLIPPED] ||
        is[STYLE_FAR_MARGIN_LEFT] ||
        (is[STYLE_POSITION] && (is[STYLE_FAR_LEFT] || is[STYLE_FAR_TOP] || is[STYLE_FAR_RIGHT])) ||
        (is_placed && is[STYLE_CLIPPED_IF_PLACED]))
        return true;
    if (!is_placed && display != DISPLAY_BLOCK && display != DISPLAY_BOX)
        return false;
    return is[STYLE_TRANSFORMED_AWAY] || is[STYLE_FAR_INDENT] || is[STYLE_FAR_MARGIN_TOP] ||
           (is[STYLE_CROPS] && style_get(style, STYLE_NO_ROOM, true) &&
            (is[STYLE_NO_HEIGHT] || is[STYLE_NO_WIDTH] || is[STYLE_NO_MAX_HEIGHT] ||
             is[STYLE_NO_MAX_WIDTH]));
}

/* Takes what follows a backslash. Only ASCII matters to the properties above. */
static char take_escape(Span *rest)
{
    int code = 0;
    size_t size = 0;
    for (; size < MIN(rest->size, 6) && g_ascii_isxdigit(rest->bytes[size]); size++)
        code = code * 16 + g_ascii_xdigit_value(rest->bytes[size]);
    if (size == 0) {
        code = rest->size > 0 ? (guchar)rest->bytes[0] : 0;
        *rest = span_skip(*rest, 1);
    } else {
        *rest = span_skip(*rest, size + span_starts(span_skip(*rest, size), " "));
    }
    return (char)(code < 0x80 && (g_ascii_isalnum(code) || code == '-') ? code : '_');
}

void style_clean(GString *css)
{
    Span rest = span_of_string(css);
    if (span_index(rest, '*') == rest.size && span_index(rest, '\\') == rest.size)
        return;
    size_t size = 0;
    while (rest.size > 0) {
        char c = rest.bytes[0];
        rest = span_skip(rest, 1);
        if (c == '/' && span_starts(rest, "*")) {
            rest = span_skip(rest, 1);
            rest = span_skip(rest, span_find(rest, "*/") + 2);
        } else {
            css->str[size++] = (char)(c == '\\' ? take_escape(&rest) : c);
        }
    }
    g_string_truncate(css, size);
}
