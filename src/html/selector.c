#include "html/selector.h"

static guint hash_folded(guint hash, Span text)
{
    for (size_t i = 0; i < text.size; i++)
        hash = hash * 131 + (guchar)ascii_lower(text.bytes[i]);
    return hash;
}

guint selector_hash(Subject subject)
{
    return hash_folded(hash_folded(0, subject.tag) * 131 + (guchar)subject.mark, subject.name);
}

uint64_t selector_bits(Subject feature)
{
    uint64_t mixed = selector_hash(feature) * UINT64_C(0x9e3779b97f4a7c15);
    return UINT64_C(1) << (mixed >> 58) | UINT64_C(1) << (mixed >> 52) % 64;
}

/* Takes the name at the start of `rest`, which may be empty. */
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

/* What follows "[": the first word of the value, or else the attribute's name. */
static Span take_attribute(Span *rest)
{
    Span value = span_cut(rest, ']');
    Span name = span_trim_start(span_cut(&value, '='));
    value = span_trim_start(value);
    value = span_skip(value, span_starts(value, "\"") || span_starts(value, "'"));
    return take_name(value.size > 0 ? &value : &name);
}

/* What follows ":". Returns whether it leaves the text of a page at rest alone. */
static bool take_pseudo(Span *rest)
{
    static const char *const dormant[] = {"hover", "focus", "active", "before", "after", NULL};
    *rest = span_skip(*rest, span_starts(*rest, ":"));
    bool is_dormant = span_is_any(take_name(rest), dormant);
    for (size_t depth = 0; rest->size > 0 && (depth > 0 || span_starts(*rest, "("));) {
        depth += span_starts(*rest, "(");
        depth -= span_starts(*rest, ")");
        *rest = span_skip(*rest, 1);
    }
    return is_dormant;
}

static bool ends_compound(char c)
{
    return g_ascii_isspace(c) || c == '>' || c == '+' || c == '~';
}

/* Takes a compound selector such as "p.note[lang]". Its `is_simple` leaves out what precedes it. */
static Selector take_compound(Span *rest)
{
    static const char *const implied[] = {"", "html", "body", "tbody", "tr", NULL};
    Selector compound = {.subject.tag = take_name(rest), .is_simple = true};
    if (!span_is_any(compound.subject.tag, implied))
        compound.lineage = selector_bits((Subject){.tag = compound.subject.tag});
    while (rest->size > 0 && !ends_compound(rest->bytes[0])) {
        char mark = rest->bytes[0];
        *rest = span_skip(*rest, 1);
        bool is_named = mark == '.' || mark == '#';
        compound.is_simple &= mark == '*' || (is_named && !compound.subject.mark);
        if (is_named) {
            compound.subject.mark = mark;
            compound.subject.name = take_name(rest);
            compound.lineage |=
                selector_bits((Subject){.mark = mark, .name = compound.subject.name});
        } else if (mark == '[') {
            compound.attribute = take_attribute(rest);
        } else if (mark == ':') {
            if (span_starts(*rest, "root"))
                compound.subject.tag = span_of("html");
            compound.is_dormant |= take_pseudo(rest);
        }
    }
    return compound;
}

Selector selector_parse(Span text)
{
    bool is_empty = text.size == 0;
    Selector selector = take_compound(&text);
    selector.is_dormant |= is_empty;
    uint64_t around = 0;
    uint64_t earlier = 0;
    while (text.size > 0) {
        text = span_trim_start(text);
        bool is_sibling = span_starts(text, "+") || span_starts(text, "~");
        text = span_trim_start(span_skip(text, is_sibling || span_starts(text, ">")));
        *(is_sibling ? &earlier : &around) |= selector.lineage;
        bool is_dormant = selector.is_dormant;
        selector = take_compound(&text);
        selector.is_simple = false;
        selector.is_dormant |= is_dormant;
    }
    selector.lineage |= around;
    selector.earlier = earlier;
    return selector;
}
