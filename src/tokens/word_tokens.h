/* Words as tokens. */
#pragma once

#include "tokens/token_log.h"
#include "words/spaced_letters.h"

/* Set the first two members, and leave the rest zero. */
typedef struct WordTokens {
    TokenSet *set;
    Prefix prefix;
    size_t ideograph_size;
    char ideographs[8]; /* the word before, if it was one; then room for the next */
    SpacedLetters spaced;
} WordTokens;

/* The part of word_tokens_take for words that may be joined to others. */
uint32_t word_tokens_take_joining(WordTokens *tokens, const Word *word);

/* Takes the next word of a text and returns its hash, or 0 for a symbol, which gives no token. */
static inline uint32_t word_tokens_take(WordTokens *tokens, const Word *word)
{
    if (word->kind == WORD_IDEOGRAPH || spaced_letters_wants(&tokens->spaced, word))
        return word_tokens_take_joining(tokens, word);
    tokens->ideograph_size = 0;
    return word->kind == WORD_SYMBOL
               ? 0
               : token_set_add_inline(tokens->set, &tokens->prefix, word->text);
}

/* Adds what the last words of a text leave open. Another text may follow. */
void word_tokens_end(WordTokens *tokens);

/* The same for all of `text`, which is UTF-8. */
Oddities word_tokens_add(TokenSet *set, Prefix prefix, Span text);
