#include "tokens/word_tokens.h"

/* Most words of Chinese have two characters, so such a pair is spelled as a word. */
static void add_ideograph_pair(WordTokens *tokens, Span text)
{
    if (tokens->ideograph_size > 0) {
        memcpy(tokens->ideographs + tokens->ideograph_size, text.bytes, text.size);
        token_set_add(tokens->set, tokens->prefix,
                      (Span){tokens->ideographs, tokens->ideograph_size + text.size});
    }
    memcpy(tokens->ideographs, text.bytes, text.size);
    tokens->ideograph_size = text.size;
}

uint32_t word_tokens_take(WordTokens *tokens, const Word *word)
{
    uint32_t hash =
        word->kind == WORD_SYMBOL ? 0 : token_set_add(tokens->set, tokens->prefix, word->text);
    if (word->kind == WORD_IDEOGRAPH)
        add_ideograph_pair(tokens, word->text);
    else
        tokens->ideograph_size = 0;
    return hash;
}

static void take(void *tokens, const Word *word)
{
    word_tokens_take(tokens, word);
}

Oddities word_tokens_add(TokenSet *set, Prefix prefix, Span text)
{
    return words_find(text, take, &(WordTokens){set, .prefix = prefix});
}
