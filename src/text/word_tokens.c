#include "text/word_tokens.h"

#include "text/words.h"

typedef struct WordTokens {
    TokenSet *set;
    Prefix prefix;
    Prefix pair;
    Prefix symbol;
    uint32_t previous; /* 0 at the start */
    size_t ideograph_size;
    char ideographs[8]; /* the word before, if it was one; then room for the next */
} WordTokens;

/* Most words of Chinese have two characters, so such a pair is spelled as a word. */
static void add_ideograph(WordTokens *tokens, Span text)
{
    token_set_add(tokens->set, tokens->prefix, text);
    if (tokens->ideograph_size > 0) {
        memcpy(tokens->ideographs + tokens->ideograph_size, text.bytes, text.size);
        token_set_add(tokens->set, tokens->prefix,
                      (Span){tokens->ideographs, tokens->ideograph_size + text.size});
    }
    memcpy(tokens->ideographs, text.bytes, text.size);
    tokens->ideograph_size = text.size;
    tokens->previous = 0;
}

static void add_word(void *context, const Word *word)
{
    WordTokens *tokens = context;
    if (word->kind == WORD_IDEOGRAPH) {
        add_ideograph(tokens, word->text);
        return;
    }
    tokens->ideograph_size = 0;
    if (word->kind == WORD_LETTERS) {
        uint32_t hash = token_set_add(tokens->set, tokens->prefix, word->text);
        if (tokens->previous && tokens->pair.text)
            token_set_add_pair(tokens->set, tokens->pair, tokens->previous, hash);
        tokens->previous = hash;
    } else if (tokens->symbol.text && (word->text.size > 1 || strchr("!$%", *word->text.bytes))) {
        token_set_add(tokens->set, tokens->symbol, word->text);
    }
}

Oddities word_tokens_add(TokenSet *set, Span text)
{
    WordTokens tokens = {set, NO_PREFIX, prefix_of("pair:"), .symbol = prefix_of("symbol:")};
    return words_find(text, add_word, &tokens);
}

Oddities word_tokens_add_prefixed(TokenSet *set, Prefix prefix, Span text)
{
    WordTokens tokens = {set, .prefix = prefix};
    return words_find(text, add_word, &tokens);
}
