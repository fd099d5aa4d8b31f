#include "body/alternative.h"

#include "words/words.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FILTER_BITS = 1 << 17, NOTICE_WORDS = 24 };

struct ShownWords {
    guint8 bits[FILTER_BITS / 8];
};

typedef struct Comparison {
    const ShownWords *shown;
    size_t shared;
    size_t missing;
} Comparison;

__attribute__((flatten)) static size_t bit_of(const Word *word)
{
    return XXH3_64bits(word->text.bytes, word->text.size) % FILTER_BITS;
}

static void note_word(void *context, const Word *word)
{
    ShownWords *shown = context;
    size_t bit = bit_of(word);
    shown->bits[bit / 8] |= 1U << bit % 8;
}

ShownWords *alternative_new_shown(void)
{
    return g_new0(ShownWords, 1);
}

void alternative_note_shown(ShownWords *words, Span shown)
{
    words_find(shown, note_word, words);
}

static void look_up(void *context, const Word *word)
{
    Comparison *comparison = context;
    if (word->kind == WORD_SYMBOL)
        return;
    size_t bit = bit_of(word);
    bool shown = comparison->shown->bits[bit / 8] >> bit % 8 & 1;
    comparison->shared += shown;
    comparison->missing += !shown;
}

bool alternative_differs(Span plain, const ShownWords *shown)
{
    Comparison comparison = {.shown = shown};
    while (plain.size > 0) { /* plain text spells out the links that HTML holds in its tags */
        Span text = span_first(plain, span_find_exact(plain, "://", 0));
        words_find(text, look_up, &comparison);
        plain = span_skip(plain, text.size);
        while (plain.size > 0 && g_ascii_isgraph(plain.bytes[0]))
            plain = span_skip(plain, 1);
    }
    return comparison.missing > NOTICE_WORDS && comparison.missing > comparison.shared;
}
