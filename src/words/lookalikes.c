#include "words/lookalikes.h"

#include <unicode/uchar.h>
#include <unicode/ustring.h>

typedef struct Twins {
    const UChar *foreign;
    const UChar *latin;
} Twins;

/* Latin letters stand in for these too. */
static const Twins cyrillic = {u"аеорсухіАВЕКМНОРСТХУІ", u"aeopcyxiABEKMHOPCTXYI"};
static const Twins rare_cyrillic = {u"јѕԁһԛԝӏЈЅԚԜӀ", u"jsdhqwlJSQWI"};
static const Twins greek = {u"οϲϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧϹ", u"ocjABEZHIKMNOPTYXC"};
/* These pass for Latin only among Latin letters. */
static const Twins similar = {u"вгикмнптшьѵүҮёїғαγεηικνρτυχωօսոհզց",
                              u"brukmhntwbvyYeifayenikvptuxwounhqg"};
/* Small capitals and phonetic letters, which no spelling mixes with others. */
static const Twins phonetic = {
    u"ɑɡᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ",
    u"agabcdefghijklmnopqrstuvwyz",
};
/* Cherokee, Lisu and Coptic. */
static const Twins distant = {u"ᎪᏴᏟᎠᎬᏀᎻᎥᎫᏦᏞᎷᏢᎡᏚᎢᏙᎳᎩᏃꓮꓐꓚꓓꓰꓝꓖꓧꓲꓙꓗꓡꓟꓠꓳꓑꓣꓢꓔꓴꓦꓪꓫꓬꓜⲥⲟⲣ",
                              u"ABCDEGHiJKLMPRSTVWYZABCDEFGHIJKLMNOPRSTUVWXYZcop"};

typedef struct Census {
    int latin;
    int latin_as_cyrillic;
    int foreign;
    int cyrillic;
    int phonetic;
    int identical; /* foreign letters that cannot be told from Latin ones */
    int similar;
} Census;

/* The counterpart in `to` of a letter in `from`, or 0. */
static UChar translate(UChar c, const UChar *from, const UChar *to)
{
    const UChar *found = u_strchr(from, c);
    return found ? to[found - from] : 0;
}

static UChar identical_latin(UChar c)
{
    const Twins *const tables[] = {&cyrillic, &rare_cyrillic, &greek, &phonetic, &distant};
    UChar latin = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(tables) && !latin; i++)
        latin = translate(c, tables[i]->foreign, tables[i]->latin);
    return latin;
}

static bool is_cyrillic(UChar32 c)
{
    return c >= 0x400 && c < 0x530;
}

static bool is_phonetic(UChar32 c)
{
    if (c >= 0x250 && c < 0x2b0)
        return u_strchr(phonetic.foreign, (UChar)c) != NULL;
    return (c >= 0x1d00 && c < 0x1d23) || c == u'ꜰ' || c == u'ꜱ' || c == u'ꞯ';
}

static bool is_foreign(UChar32 c)
{
    return c >= 0x250 &&
           ((c >= 0x370 && c < 0x590) || is_phonetic(c) || (c >= 0x13a0 && c < 0x1400) ||
            (c >= 0x2c80 && c < 0x2d00) || (c >= 0xa4d0 && c < 0xa500));
}

/* Whether the text has Latin words, and no letter that only real Russian or Greek would have. */
static bool text_is_latin(Lookalikes *lookalikes)
{
    if (lookalikes->surveyed)
        return lookalikes->text_is_latin;
    lookalikes->surveyed = true;
    int balance = 0;
    for (const char *at = lookalikes->text.bytes; at < span_end(lookalikes->text);
         at = g_utf8_next_char(at)) {
        UChar32 c = (UChar32)g_utf8_get_char(at);
        if (is_foreign(c) && !identical_latin((UChar)c))
            return false;
        balance += g_ascii_isalpha(*at) - is_cyrillic(c);
    }
    lookalikes->text_is_latin = balance > 0;
    return lookalikes->text_is_latin;
}

static Census take_census(const UChar *word, int32_t size)
{
    Census census = {0};
    for (int32_t i = 0; i < size; i++) {
        if (is_foreign(word[i])) {
            census.foreign++;
            census.cyrillic += is_cyrillic(word[i]);
            census.phonetic += is_phonetic(word[i]);
        } else if (u_isalpha(word[i])) {
            census.latin++;
            census.latin_as_cyrillic += u_strchr(cyrillic.latin, word[i]) != NULL;
        }
    }
    for (int32_t i = 0; i < size && census.foreign > 0; i++) {
        if (identical_latin(word[i]))
            census.identical++;
        else if (census.latin + census.phonetic > 0 && u_strchr(similar.foreign, word[i]))
            census.similar++;
        else if (is_foreign(word[i]))
            break;
    }
    return census;
}

static void make_latin(UChar *word, int32_t size, bool in_small_capitals)
{
    for (int32_t i = 0; i < size; i++) {
        UChar latin = in_small_capitals && word[i] == u'ǫ' ? 'q' : identical_latin(word[i]);
        latin = latin ? latin : translate(word[i], similar.foreign, similar.latin);
        word[i] = latin ? latin : word[i];
    }
}

static void make_cyrillic(UChar *word, int32_t size)
{
    for (int32_t i = 0; i < size; i++) {
        UChar twin = translate(word[i], cyrillic.latin, cyrillic.foreign);
        word[i] = twin ? twin : word[i];
    }
}

static bool replace_in_word(Lookalikes *lookalikes, UChar *word, int32_t size)
{
    Census census = take_census(word, size);
    if (census.foreign == 0)
        return false;
    bool may_be_latin = census.identical + census.similar == census.foreign;
    bool may_be_cyrillic = census.latin > 0 && census.cyrillic == census.foreign &&
                           census.latin_as_cyrillic == census.latin;
    bool plainly_latin = census.latin > census.foreign || census.phonetic > 0 ||
                         (census.latin > census.similar && !may_be_cyrillic);
    if (may_be_latin && (plainly_latin || text_is_latin(lookalikes)))
        make_latin(word, size, census.phonetic > 0);
    else if (may_be_cyrillic)
        make_cyrillic(word, size);
    else
        return false;
    return true;
}

static bool is_in_word(UChar c)
{
    return (c < 0x590 || (c >= 0x1d00 && c < 0x1f00) || is_foreign(c)) && u_isalnum(c);
}

bool lookalikes_replace(Lookalikes *lookalikes, UChar *units, int32_t size)
{
    bool replaced = false;
    for (int32_t start = 0; start < size; start++) {
        int32_t end = start;
        while (end < size && is_in_word(units[end]))
            end++;
        if (end - start > 1 || (end > start && is_phonetic(units[start])))
            replaced |= replace_in_word(lookalikes, units + start, end - start);
        start = end;
    }
    return replaced;
}
