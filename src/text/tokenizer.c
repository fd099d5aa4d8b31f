#include "text/tokenizer.h"

#include "text/charset.h"
#include "text/header_tokens.h"
#include "text/kept.h"
#include "text/part_text.h"
#include "text/structure_tokens.h"
#include "text/url_tokens.h"
#include "text/word_tokens.h"

#define GTUBE "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

typedef struct Reading {
    TokenSet *set;
    Oddities oddities;
    bool gtube;
} Reading;

void tokenizer_init(void)
{
    charset_init();
}

static void read_text(Reading *reading, Span text)
{
    reading->gtube |= memmem(text.bytes, text.size, GTUBE, strlen(GTUBE)) != NULL;
    reading->oddities |= word_tokens_add(reading->set, text);
    url_tokens_find(reading->set, text);
}

static void read_part(Reading *reading, const Part *part)
{
    reading->oddities |= structure_tokens_add_part(reading->set, part);
    if (part->size == 0)
        return;
    g_auto(PartText) text = part_text_decode(part);
    for (size_t i = 0; i < G_N_ELEMENTS(text.pieces); i++)
        read_text(reading, text.pieces[i]);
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
    Reading reading = {set, kept.oddities, false};
    reading.oddities |= header_tokens_add(set, kept.fields, first_charset(kept.parts));
    for (size_t i = 0; i < kept.parts->count; i++)
        read_part(&reading, kept.parts->list[i]);
    structure_tokens_add_oddities(set, reading.oddities);
    if (gtube)
        *gtube = reading.gtube;
    return token_set_finish(set);
}
