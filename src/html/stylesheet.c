#include "html/stylesheet.h"

#include "html/selector.h"
#include "mime/limits.h"

enum { RANK_TAG = RANK_STEP, RANK_CLASS = 2 * RANK_STEP, RANK_ID = 8 * RANK_STEP };

enum { CONDITIONS_MAX = 8, ATTRIBUTE_BYTES = 32 };

/* What all selectors with the same subject and the same conditions say. */
typedef struct Rule {
    Style style;
    uint64_t lineage;
    uint64_t earlier;
    char attribute[ATTRIBUTE_BYTES];
    struct Rule *next; /* with the same subject. The first has no conditions. */
} Rule;

static void free_rules(void *first)
{
    for (Rule *rule = first, *next; rule; rule = next) {
        next = rule->next;
        g_free(rule);
    }
}

static gpointer key_of(Subject subject)
{
    return GUINT_TO_POINTER(selector_hash(subject));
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

static void merge(Style *into, const Style *from, uint32_t raise)
{
    for (uint32_t left = from->touched; left; left &= left - 1) {
        Property i = (Property)__builtin_ctz(left);
        if (from->ranks[i])
            style_set(into, i, from->values[i], from->ranks[i] + raise);
    }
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

/* Past CONDITIONS_MAX a selector's conditions are taken to be met. */
static Rule *rule_for(Rule *first, const Selector *selector)
{
    if (selector->is_simple)
        return first;
    Rule wanted = {.lineage = selector->lineage, .earlier = selector->earlier};
    if (!selector->subject.mark) /* or each of a tag's classes would have it searched again */
        span_lower(selector->attribute, wanted.attribute, sizeof wanted.attribute);
    Rule *rule = first;
    for (int count = 0; count < CONDITIONS_MAX; count++) {
        if (!rule->next)
            rule->next = g_memdup2(&wanted, sizeof wanted);
        rule = rule->next;
        if (rule->lineage == wanted.lineage && rule->earlier == wanted.earlier &&
            strcmp(rule->attribute, wanted.attribute) == 0)
            return rule;
    }
    return first;
}

static Oddities add_selector(Stylesheet *sheet, Span text, const Style *style, bool certain)
{
    Selector selector = selector_parse(text);
    Subject subject = selector.subject;
    if (selector.is_dormant)
        return 0;
    if (!sheet->rules)
        sheet->rules = g_tree_new_full(compare_keys, NULL, NULL, free_rules);
    Rule *first = g_tree_lookup(sheet->rules, key_of(subject));
    if (!first && g_tree_nnodes(sheet->rules) == LIMIT_STYLE_RULES)
        return ODD_STYLE_RULES;
    if (!first) {
        first = g_new0(Rule, 1);
        g_tree_insert(sheet->rules, key_of(subject), first);
    }
    uint32_t rank = (subject.tag.size > 0 ? RANK_TAG : 0) + (selector.is_simple ? 0 : RANK_CLASS) +
                    (subject.mark == '.' ? RANK_CLASS : 0) +
                    (span_index(text, '#') < text.size ? RANK_ID : 0);
    Style applied = selector.is_simple && certain ? *style : only_showing(*style);
    merge(&rule_for(first, &selector)->style, &applied, rank);
    return 0;
}

static Oddities add_rule(Stylesheet *sheet, Span selectors, Span declarations, bool certain)
{
    Style style = {0};
    sheet->position = MIN(sheet->position + 1, RANK_STEP - 1);
    style_parse(&style, declarations, RANK_RULE + sheet->position);
    if (!style.touched)
        return 0;
    Oddities oddities = 0;
    while (selectors.size > 0)
        oddities |= add_selector(sheet, span_trim(span_cut(&selectors, ',')), &style, certain);
    return oddities;
}

/* On which screens a rule applies. */
typedef enum Screens { SCREENS_NONE, SCREENS_SOME, SCREENS_ALL } Screens;

static Screens screens_of(Span media)
{
    static const char *const all[] = {"", "all", "screen", NULL};
    media = span_trim(media);
    media = span_trim_start(span_skip(media, span_starts(media, "only ") ? strlen("only ") : 0));
    if (span_is(media, "print"))
        return SCREENS_NONE;
    return span_is_any(media, all) ? SCREENS_ALL : SCREENS_SOME;
}

Oddities stylesheet_add(Stylesheet *sheet, Span css, Span media)
{
    Oddities oddities = 0;
    size_t open_blocks = 0;
    const Screens of_sheet = screens_of(media);
    Screens screens = of_sheet; /* by the outermost open block too */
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
        prelude = span_trim_start(prelude);
        bool opens = span_starts(prelude, "@");
        if (open_blocks == 0 && span_starts(prelude, "@media"))
            screens = MIN(of_sheet, screens_of(span_skip(prelude, strlen("@media"))));
        else if (open_blocks == 0)
            screens = MIN(of_sheet, opens ? SCREENS_SOME : SCREENS_ALL);
        if (opens)
            open_blocks++;
        else if (screens == SCREENS_NONE)
            span_cut(&css, '}');
        else
            oddities |= add_rule(sheet, prelude, span_cut(&css, '}'),
                                 screens == SCREENS_ALL && open_blocks <= 1);
    }
    return oddities;
}

typedef struct Match {
    const Stylesheet *sheet;
    Span source;
    Style *style;
} Match;

static bool may_apply(const Rule *rule, const Match *match)
{
    return (rule->lineage & ~match->style->lineage) == 0 &&
           (rule->earlier & ~match->sheet->seen) == 0 &&
           (!rule->attribute[0] || span_has(match->source, rule->attribute));
}

static void apply_rules(const Match *match, Subject subject)
{
    for (const Rule *rule = g_tree_lookup(match->sheet->rules, key_of(subject)); rule;
         rule = rule->next)
        if (may_apply(rule, match))
            merge(match->style, &rule->style, 0);
}

/* Takes the next of the names in a class or id attribute. It is empty at the end. */
static Span take_listed(Span *names)
{
    *names = span_trim_start(*names);
    size_t size = 0;
    while (size < names->size && !g_ascii_isspace(names->bytes[size]))
        size++;
    Span name = span_first(*names, size);
    *names = span_skip(*names, size);
    return name;
}

static uint64_t bits_of_named(char mark, Span names)
{
    uint64_t bits = 0;
    for (Span name; (name = take_listed(&names)).size > 0;)
        bits |= selector_bits((Subject){.mark = mark, .name = name});
    return bits;
}

static void apply_named(const Match *match, Span tag, char mark, Span names)
{
    for (Span name; (name = take_listed(&names)).size > 0;) {
        apply_rules(match, (Subject){.mark = mark, .name = name});
        apply_rules(match, (Subject){tag, mark, name});
    }
}

void stylesheet_apply(Stylesheet *sheet, const Markup *tag, Span source, Style *style)
{
    Span name = span_first(tag->text, LIMIT_LABEL_BYTES);
    Span classes = markup_value(tag, ATTRIBUTE_CLASS);
    Span id = markup_value(tag, ATTRIBUTE_ID);
    style->lineage |= selector_bits((Subject){.tag = name}) | bits_of_named('.', classes) |
                      bits_of_named('#', id);
    sheet->seen |= style->lineage;
    if (!sheet->rules)
        return;
    Match match = {sheet, source, style};
    apply_rules(&match, (Subject){0});
    apply_rules(&match, (Subject){.tag = name});
    apply_named(&match, name, '.', classes);
    apply_named(&match, name, '#', id);
}
