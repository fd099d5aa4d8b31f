#include "html/entities.h"

#include <gumbo.h>

enum { LAST_CHARACTER = 0x10ffff, REPLACEMENT = 0xfffd };

static const struct {
    Span reference;
    Span text;
} common[] = {
    {SPAN("&nbsp;"), SPAN(" ")}, {SPAN("&amp;"), SPAN("&")}, {SPAN("&quot;"), SPAN("\"")},
    {SPAN("&lt;"), SPAN("<")},   {SPAN("&gt;"), SPAN(">")},
};

/* Gumbo knows all of HTML5's names, but tells them only by parsing. */
static void ask_gumbo(const char *reference, char *text)
{
    GumboOptions options = kGumboDefaultOptions;
    options.fragment_context = GUMBO_TAG_P;
    options.max_errors = 0;
    GumboOutput *output = gumbo_parse_with_options(&options, reference, strlen(reference));
    const GumboVector *nodes = &output->root->v.element.children;
    const GumboNode *node = nodes->length > 0 ? nodes->data[0] : NULL;
    g_strlcpy(text, node ? node->v.text.text : "", ENTITY_BYTES);
    gumbo_destroy_output(&options, output);
}

static void append_known(Entities *entities, const char *reference, GString *out)
{
    guint slot = g_str_hash(reference) % ENTITY_CACHE_SIZE;
    if (strcmp(entities->recent[slot].reference, reference) != 0) {
        g_strlcpy(entities->recent[slot].reference, reference, ENTITY_BYTES);
        ask_gumbo(reference, entities->recent[slot].text);
    }
    g_string_append(out, entities->recent[slot].text);
}

/* Takes a number off `rest`, which starts after "&#". Returns false if there is none. */
static bool take_number(Span *rest, gunichar *c)
{
    bool hex = span_starts(*rest, "x");
    size_t size = hex;
    for (*c = 0; size < rest->size; size++) {
        int digit = (hex ? g_ascii_xdigit_value : g_ascii_digit_value)(rest->bytes[size]);
        if (digit < 0)
            break;
        *c = MIN(*c * (hex ? 16 : 10) + (gunichar)digit, LAST_CHARACTER + 1);
    }
    if (size == (size_t)hex)
        return false;
    *rest = span_skip(*rest, size + span_starts(span_skip(*rest, size), ";"));
    return true;
}

static void append_numbered(Entities *entities, gunichar c, GString *out)
{
    if (c >= 0x80 && c < 0xa0) { /* these mean windows-1252 */
        char reference[ENTITY_BYTES];
        g_snprintf(reference, sizeof reference, "&#%u;", c);
        append_known(entities, reference, out);
    } else {
        g_string_append_unichar(out, g_unichar_validate(c) ? c : REPLACEMENT);
    }
}

/* `rest` starts with "&". */
static void take_named(Entities *entities, Span *rest, bool in_attribute, GString *out)
{
    size_t size = 1;
    while (size < MIN(rest->size, ENTITY_BYTES - 4) && g_ascii_isalnum(rest->bytes[size]))
        size++;
    bool closed = span_starts(span_skip(*rest, size), ";");
    Span name = span_first(*rest, size + closed);
    *rest = span_skip(*rest, name.size);
    if (size < 3 || (in_attribute && !closed)) {
        span_append(out, name);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++) {
        if (name.size == common[i].reference.size &&
            memcmp(name.bytes, common[i].reference.bytes, name.size) == 0) {
            span_append(out, common[i].text);
            return;
        }
    }
    char reference[ENTITY_BYTES] = {0};
    memcpy(reference, name.bytes, name.size);
    append_known(entities, reference, out);
}

Oddities entities_decode(Entities *entities, Span text, bool in_attribute, GString *out)
{
    Oddities oddities = 0;
    for (;;) {
        Span plain = span_first(text, span_index(text, '&'));
        span_append(out, plain);
        text = span_skip(text, plain.size);
        if (text.size == 0)
            return oddities;
        Span number = span_skip(text, 2);
        gunichar c;
        if (span_starts(text, "&#") && take_number(&number, &c)) {
            append_numbered(entities, c, out);
            oddities |= c < 0x80 && g_ascii_isalpha(c) ? ODD_ESCAPED_LETTER : 0;
            text = number;
        } else {
            take_named(entities, &text, in_attribute, out);
        }
    }
}
