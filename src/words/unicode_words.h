/* The slow half of words.c: stretches of text that are more than ASCII. */
#pragma once

#include "words/words.h"

typedef struct UnicodeWords UnicodeWords;

/* `text` is the whole text, and must outlive the result. */
UnicodeWords *unicode_words_new(Span text, WordHandler *handler, void *context);
void unicode_words_free(UnicodeWords *words);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UnicodeWords, unicode_words_free)

/* Hands over the words of `run`, a stretch of the text that starts and ends between words. Returns
 * where reading goes on: at the end of `run`, or later if text is to be shown backwards. */
const char *unicode_words_read(UnicodeWords *words, Span run, unsigned *blanks);

Oddities unicode_words_oddities(const UnicodeWords *words);
