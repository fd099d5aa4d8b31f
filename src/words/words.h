/* Finds the words that a person sees in a text, in any script. */
#pragma once

#include "base/span.h"
#include "mime/oddity.h"

typedef enum WordKind {
    WORD_LETTERS,   /* letters and digits */
    WORD_IDEOGRAPH, /* one character of Chinese, Japanese or Korean */
    WORD_SYMBOL,    /* one character of punctuation, currency, emoji and the like */
} WordKind;

typedef struct Word {
    Span text;    /* normalised (NFKC) and case-folded UTF-8, at most LIMIT_WORD_BYTES long */
    Span written; /* the same before case folding */
    WordKind kind;
    unsigned characters; /* these three count those of `written`, in a word of letters */
    unsigned digits;
    unsigned capitals;
    unsigned blanks; /* the width of the white space before it; not 0 for the first */
} Word;

/* An ASCII space has a width of 1. These are unlike a few of those. */
enum { OTHER_SPACE_WIDTH = 16, LINE_END_WIDTH = 256 };

typedef void WordHandler(void *context, const Word *word);

/* `text` is UTF-8. A word lasts until the handler returns. */
Oddities words_find(Span text, WordHandler *handler, void *context);
