#include "words/spaced_letters.h"

enum {
    FEWEST_LETTERS = 3,
    SYMBOL_WIDTH = 1 << 16, /* unlike any run of blanks */
};

static Span end_run(SpacedLetters *spaced)
{
    bool is_word = spaced->count >= FEWEST_LETTERS && spaced->size <= sizeof spaced->letters;
    Span joined = {spaced->joined, is_word ? spaced->size : 0};
    memcpy(spaced->joined, spaced->letters, joined.size);
    spaced->count = spaced->size = 0;
    return joined;
}

/* A run too short for a word may have taken the first letter of the next, as in "a p.l.u.m". */
static void keep_last_letter(SpacedLetters *spaced)
{
    memmove(spaced->letters, spaced->letters + spaced->size - spaced->last_size, spaced->last_size);
    spaced->count = !g_ascii_isdigit(spaced->letters[0]);
    spaced->size = spaced->count * spaced->last_size;
}

Span spaced_letters_take(SpacedLetters *spaced, const Word *word)
{
    Span joined = span_of("");
    if (word && word->kind == WORD_SYMBOL) {
        spaced->pending += word->blanks + SYMBOL_WIDTH;
        return joined;
    }
    if (!word || !word_is_one_letter(word))
        return end_run(spaced);
    unsigned gap = spaced->pending + word->blanks;
    if (spaced->count >= FEWEST_LETTERS && gap != spaced->gap)
        joined = end_run(spaced);
    else if (spaced->count > 1 && gap != spaced->gap)
        keep_last_letter(spaced);
    if (spaced->count == 0 && g_ascii_isdigit(word->text.bytes[0])) /* a row of figures */
        return joined;
    if (spaced->size + word->text.size <= sizeof spaced->letters)
        memcpy(spaced->letters + spaced->size, word->text.bytes, word->text.size);
    spaced->size += word->text.size;
    spaced->last_size = word->text.size;
    spaced->count++;
    spaced->gap = gap;
    spaced->pending = 0;
    return joined;
}
