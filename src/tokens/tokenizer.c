#include "tokens/tokenizer.h"

#include "base/gtube.h"
#include "body/body.h"
#include "mime/decoding/charset.h"
#include "mime/kept_mail.h"
#include "tokens/header_tokens.h"
#include "tokens/prose.h"
#include "tokens/structure_tokens.h"
#include "tokens/url_tokens.h"

typedef struct Reading {
    TokenSet *set;
    Prose *prose;
    GString *hidden_text;
    GString *hidden_links;
    Oddities oddities;
    bool gtube;
} Reading;

void tokenizer_init(void)
{
    static bool is_done;
    if (is_done)
        return;
    is_done = true;
    charset_init();
    html_init();
}

static void read_text(void *context, Span text)
{
    Reading *reading = context;
    reading->gtube |= span_find_exact(text, GTUBE, 0) < text.size;
    reading->oddities |= prose_read(reading->prose, text, false);
    token_set_begin(reading->set, ROLE_MARKUP);
    url_tokens_find(reading->set, text);
}

static void add_links(TokenSet *set, Span links)
{
    while (links.size > 0)
        url_tokens_add(set, span_cut(&links, '\0'));
}

static void read_html(void *context, const Html *html)
{
    Reading *reading = context;
    structure_tokens_add_tags(reading->set, span_of_string(html->tags));
    add_links(reading->set, span_of_string(html->links));
}

static void keep_hidden(void *context, Span text, Span links)
{
    Reading *reading = context;
    span_append(reading->hidden_text, text);
    if (text.size > 0)
        g_string_append_c(reading->hidden_text, '\n');
    span_append(reading->hidden_links, links);
}

static void read_hidden(Reading *reading)
{
    Span text = span_of_string(reading->hidden_text);
    prose_read_hidden(reading->prose, text);
    url_tokens_find(reading->set, text);
    add_links(reading->set, span_of_string(reading->hidden_links));
}

static const char *first_charset(const Parts *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        if (parts->list[i]->content.charset[0])
            return parts->list[i]->content.charset;
    return "";
}

Tokens *tokenize(Mail *mail, GHashTable *spellings, bool *gtube)
{
    Kept kept = mail_finish(mail);
    g_autoptr(TokenSet) set = token_set_new(spellings);
    g_autoptr(Prose) prose = prose_new(set);
    g_autoptr(GString) hidden_text = g_string_new(NULL);
    g_autoptr(GString) hidden_links = g_string_new(NULL);
    Reading reading = {set, prose, hidden_text, hidden_links, kept.oddities, false};
    reading.oddities |= header_tokens_add(set, prose, kept.fields, first_charset(kept.parts));
    for (size_t i = 0; i < kept.parts->count; i++)
        reading.oddities |= structure_tokens_add_part(set, kept.parts->list[i]);
    Oddities of_body =
        body_read(kept.parts, &(BodyVisitor){read_text, read_html, keep_hidden, &reading});
    token_set_begin(set, ROLE_MARKUP);
    prose_add_length(prose);
    token_set_begin(set, ROLE_HEADER);
    structure_tokens_add_oddities(set, reading.oddities | of_body);
    read_hidden(&reading);
    if (gtube)
        *gtube = reading.gtube;
    return token_set_finish(set);
}
