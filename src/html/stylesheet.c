#include "html/stylesheet.h"

#include "mime/limits.h"

enum { RANK_TAG = RANK_STEP, RANK_CLASS = 2 * RANK_STEP, RANK_ID = 8 * RANK_STEP };

/* "tag", ".name", "tag.name" or the same with "#". All are empty for "*". */
typedef struct Selector {
    Span tag;
    char mark;
    Span name;
} Selector;

static guint hash_folded(guint hash, Span text)
{
    for (size_t i = 0; i < text.size; i++)
        hash = hash * 131 + (guchar)ascii_lower(text.bytes[i]);
    return hash;
}

static gpointer key_of(Selector selector)
{
    guint hash = hash_folded(0, selector.tag) * 131 + (guchar)selector.mark;
    return GUINT_TO_POINTER(hash_folded(hash, selector.name));
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

void stylesheet_clear(Stylesheet *sheet)
{
    g_clear_pointer(&sheet->rules, g_tree_unref);
}

static Span take_name(Span *rest)
{
    size_t size = 0;
    while (size < rest->size && (g_ascii_isalnum(rest->bytes[size]) || rest->bytes[size] == '-' ||
                                 rest->bytes[size] == '_' || (guchar)rest->bytes[size] >= 0x80))
        size++;
    Span name = span_first(*rest, size);
    *rest = span_skip(*rest, size);
    return name;
}

/* Reads the element that `text` selects. Returns whether that is all it says. */
static bool parse_selector(Span text, Selector *selector)
{
    size_t start = text.size;
    while (start > 0 && !strchr(" \t\r\n>+~", text.bytes[start - 1]))
        start--;
    Span rest = span_skip(text, start);
    *selector = (Selector){.tag = take_name(&rest)};
    rest = span_skip(rest, span_starts(rest, "*"));
    if (span_starts(rest, ".") || span_starts(rest, "#")) {
        selector->mark = rest.bytes[0];
        rest = span_skip(rest, 1);
        selector->name = take_name(&rest);
    }
    return start == 0 && rest.size == 0 && text.size > 0;
}

static void merge(Style *into, const Style *from, uint32_t raise)
{
    for (Property i = 0; i < STYLE_COUNT; i++)
        if (from->ranks[i])
            style_set(into, i, from->values[i], from->ranks[i] + raise);
}

/* What holds whether the rule applies or not. */
static Style only_showing(Style style)
{
    style.values[STYLE_INK] = style.values[STYLE_PAPER] = COLOUR_UNKNOWN;
    if (style.values[STYLE_DISPLAY] == DISPLAY_NONE)
        style.ranks[STYLE_DISPLAY] = 0;
    style.values[STYLE_DISPLAY] = DISPLAY_OTHER;
    for (Property i = STYLE_INVISIBLE; i < STYLE_COUNT; i++)
        if (style.values[i])
            style.ranks[i] = 0;
    return style;
}

static Oddities add_selector(Stylesheet *sheet, Span text, const Style *style, bool certain)
{
    Selector selector;
    bool simple = parse_selector(text, &selector);
    if (!simple && !selector.mark && selector.tag.size == 0)
        return 0; /* such as "[class=x]", which would otherwise reach every element */
    if (!sheet->rules)
        sheet->rules = g_tree_new_full(compare_keys, NULL, NULL, g_free);
    Style *rule = g_tree_lookup(sheet->rules, key_of(selector));
    if (!rule && g_tree_nnodes(sheet->rules) == LIMIT_STYLE_RULES)
        return ODD_STYLE_RULES;
    if (!rule) {
        rule = g_new0(Style, 1);
        g_tree_insert(sheet->rules, key_of(selector), rule);
    }
    uint32_t rank = (selector.tag.size > 0 ? RANK_TAG : 0) + (simple ? 0 : RANK_CLASS) +
                    (selector.mark == '.' ? RANK_CLASS : 0) + (selector.mark == '#' ? RANK_ID : 0);
    Style applied = simple && certain ? *style : only_showing(*style);
    merge(rule, &applied, rank);
    return 0;
}

static Oddities add_rule(Stylesheet *sheet, Span selectors, Span declarations, bool certain)
{
    static const Style empty;
    Style style = empty;
    sheet->position = MIN(sheet->position + 1, RANK_STEP - 1);
    style_parse(&style, declarations, RANK_RULE + sheet->position);
    if (memcmp(&style, &empty, sizeof style) == 0)
        return 0;
    Oddities oddities = 0;
    while (selectors.size > 0)
        oddities |= add_selector(sheet, span_trim(span_cut(&selectors, ',')), &style, certain);
    return oddities;
}

Oddities stylesheet_add(Stylesheet *sheet, Span css, bool certain)
{
    Oddities oddities = 0;
    size_t open_blocks = 0;
    while (css.size > 0) {
        Span prelude = span_cut(&css, '{');
        size_t start = 0; /* after ended blocks and statements such as @import */
        for (size_t i = 0; i < prelude.size; i++) {
            if (prelude.bytes[i] == '}' || prelude.bytes[i] == ';')
                start = i + 1;
            open_blocks -= prelude.bytes[i] == '}' && open_blocks > 0;
        }
        prelude = span_trim(span_skip(prelude, start));
        prelude = span_skip(prelude, span_starts(prelude, "<!--") ? strlen("<!--") : 0);
        if (span_starts(span_trim_start(prelude), "@"))
            open_blocks++;
        else
            oddities |= add_rule(sheet, prelude, span_cut(&css, '}'), certain && open_blocks == 0);
    }
    return oddities;
}

static void apply_rule(const Stylesheet *sheet, Selector selector, Style *style)
{
    const Style *rule = g_tree_lookup(sheet->rules, key_of(selector));
    if (rule)
        merge(style, rule, 0);
}

static void apply_named(const Stylesheet *sheet, Span tag, char mark, Span names, Style *style)
{
    while (names.size > 0) {
        Span name = take_name(&names);
        names = span_skip(names, 1);
        if (name.size > 0) {
            apply_rule(sheet, (Selector){.mark = mark, .name = name}, style);
            apply_rule(sheet, (Selector){tag, mark, name}, style);
        }
    }
}

void stylesheet_apply(const Stylesheet *sheet, const Markup *tag, Style *style)
{
    if (!sheet->rules)
        return;
    Span name = span_first(tag->text, LIMIT_LABEL_BYTES);
    apply_rule(sheet, (Selector){0}, style);
    apply_rule(sheet, (Selector){.tag = name}, style);
    apply_named(sheet, name, '.', markup_value(tag, ATTRIBUTE_CLASS), style);
    apply_named(sheet, name, '#', markup_value(tag, ATTRIBUTE_ID), style);
}
