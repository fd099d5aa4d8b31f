/* Words as tokens. */
#pragma once

#include "tokens/token_set.h"
#include "words/spaced_letters.h"

/* Set the first two members, and leave the rest zero. */
typedef struct WordTokens {
    TokenSet *set;
    Prefix prefix;
    size_t ideograph_size;
    char ideographs[8]; /* the word before, if it was one; then room for the next */
    SpacedLetters spaced;
} WordTokens;

/* Takes the next word of a text and returns its hash, or 0 for a symbol, which gives no token. */
uint32_t word_tokens_take(WordTokens *tokens, const Word *word);

/* Adds what the last words of a text leave open. Another text may follow. */
void word_tokens_end(WordTokens *tokens);

/* The same for all of `text`, which is UTF-8. */
Oddities word_tokens_add(TokenSet *set, Prefix prefix, Span text);
