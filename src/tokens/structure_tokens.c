#include "tokens/structure_tokens.h"

#include "mime/decoding/encoded_words.h"
#include "tokens/word_tokens.h"

enum { EXTENSION_BYTES = 12 };

static const struct {
    Oddity oddity;
    const char *prefix;
    const char *name;
} oddity_tokens[] = {
    {ODD_FIELD_SIZE, "limit:", "field-size"},
    {ODD_HEADER_SIZE, "limit:", "header-size"},
    {ODD_NESTING, "limit:", "nesting"},
    {ODD_PARTS, "limit:", "parts"},
    {ODD_TEXT_SIZE, "limit:", "text-size"},
    {ODD_HTML_DEPTH, "limit:", "html-depth"},
    {ODD_HTML_ATTRIBUTES, "limit:", "html-attributes"},
    {ODD_STYLE_RULES, "limit:", "style-rules"},
    {ODD_COMBINING_MARKS, "limit:", "combining-marks"},
    {ODD_WORD_SIZE, "limit:", "word-size"},
    {ODD_STRAY_LINE, "broken:", "header"},
    {ODD_BOUNDARY, "broken:", "boundary"},
    {ODD_INVISIBLE, "trick:", "invisible-character"},
    {ODD_LOOKALIKE, "trick:", "look-alike"},
    {ODD_STYLED_LETTERS, "trick:", "styled-letters"},
    {ODD_REVERSED, "trick:", "reversed-text"},
    {ODD_HIDDEN_TEXT, "trick:", "hidden-text"},
    {ODD_TINY_TEXT, "trick:", "tiny-text"},
    {ODD_SAME_COLOUR, "trick:", "same-colour"},
    {ODD_SPLIT_WORD, "trick:", "split-word"},
    {ODD_ESCAPED_LETTER, "trick:", "escaped-letter"},
    {ODD_ALTERNATIVE, "trick:", "other-alternative"},
};

static const char *const encoding_names[] = {
    [ENCODING_BASE64] = "base64",
    [ENCODING_QUOTED_PRINTABLE] = "quoted-printable",
    [ENCODING_UUENCODE] = "uuencode",
};

static Oddities add_filename(TokenSet *set, const char *filename)
{
    g_autoptr(GString) name = g_string_new(NULL);
    encoded_words_decode(span_of(filename), "", name);
    const char *dot = strrchr(name->str, '.');
    char buffer[EXTENSION_BYTES];
    if (dot)
        token_set_add(set, prefix_of("extension:"),
                      span_lower(span_trim(span_of(dot + 1)), buffer, sizeof buffer));
    return word_tokens_add(set, prefix_of("filename:"), span_of_string(name));
}

Oddities structure_tokens_add_part(TokenSet *set, const Part *part)
{
    const Content *content = &part->content;
    if (content->type[0])
        token_set_add(set, prefix_of("type:"), span_of(content->type));
    if (content->charset[0])
        token_set_add(set, prefix_of("charset:"), span_of(content->charset));
    if (content->encoding != ENCODING_NONE)
        token_set_add(set, prefix_of(part->size > 0 ? "text-encoding:" : "encoding:"),
                      span_of(encoding_names[content->encoding]));
    return content->filename[0] ? add_filename(set, content->filename) : 0;
}

void structure_tokens_add_tags(TokenSet *set, Span names)
{
    Prefix prefix = prefix_of("tag:");
    while (names.size > 0)
        token_set_add(set, prefix, span_cut(&names, '\0'));
}

void structure_tokens_add_oddities(TokenSet *set, Oddities oddities)
{
    for (size_t i = 0; i < G_N_ELEMENTS(oddity_tokens); i++)
        if (oddities & oddity_tokens[i].oddity)
            token_set_add(set, prefix_of(oddity_tokens[i].prefix), span_of(oddity_tokens[i].name));
}
