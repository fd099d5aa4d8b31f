/* Joins the letters of a word that is written s p a c e d or d.o.t.t.e.d. */
#pragma once

#include "mime/limits.h"
#include "words/words.h"

/* Starts as all zeros. */
typedef struct SpacedLetters {
    size_t count; /* of letters in the run so far */
    size_t size;
    size_t last_size;
    unsigned gap;     /* between the letters of the run */
    unsigned pending; /* the gap since its last letter */
    char letters[LIMIT_WORD_BYTES];
    char joined[LIMIT_WORD_BYTES];
} SpacedLetters;

/* Takes the next word of a text, or NULL at its end. Returns the word that this completes, which
 * lasts until the next call, or nothing. Letters with equal gaps between them make one word. */
Span spaced_letters_take(SpacedLetters *spaced, const Word *word);

static inline bool word_is_one_letter(const Word *word)
{
    return word->kind == WORD_LETTERS &&
           word->text.size == (size_t)g_utf8_skip[(guchar)word->text.bytes[0]];
}

/* Whether spaced_letters_take has anything to do. For most words it has not. */
static inline bool spaced_letters_wants(const SpacedLetters *spaced, const Word *word)
{
    return spaced->count > 0 || word_is_one_letter(word);
}
