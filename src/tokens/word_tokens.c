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

static void add_plain(void *context, const Word *word)
{
    const WordTokens *tokens = context;
    token_set_add(tokens->set, tokens->prefix, word->text);
}

static void add_joined(WordTokens *tokens, const Word *word)
{
    Span joined = spaced_letters_take(&tokens->spaced, word);
    if ((glong)joined.size > g_utf8_strlen(joined.bytes, (gssize)joined.size))
        words_find(joined, add_plain, tokens); /* look-alikes show only in the whole word */
    else if (joined.size > 0)
        token_set_add(tokens->set, tokens->prefix, joined);
    if (joined.size > strlen("area") && joined.bytes[0] == 'a') /* as in "a p r i z e" */
        token_set_add(tokens->set, tokens->prefix, span_skip(joined, 1));
}

void word_tokens_end(WordTokens *tokens)
{
    add_joined(tokens, NULL);
    tokens->ideograph_size = 0;
}

uint32_t word_tokens_take_joining(WordTokens *tokens, const Word *word)
{
    if (spaced_letters_wants(&tokens->spaced, word))
        add_joined(tokens, word);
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
    WordTokens tokens = {set, .prefix = prefix};
    Oddities oddities = words_find(text, take, &tokens);
    word_tokens_end(&tokens);
    return oddities;
}
