/* Collects the tokens of one message. One thread at a time. */
#pragma once

#include "base/span.h"
#include "base/tokens.h"

typedef struct TokenSet TokenSet;

/* What a token's text starts with, such as "url:". It ends with a colon, which no word holds. */
typedef struct Prefix {
    const char *text;
    uint64_t seed;
    TokenKind kind;
} Prefix;

#define NO_PREFIX ((Prefix){"", 0, TOKEN_WORD})

/* `text` must outlive the result. */
Prefix prefix_of_kind(const char *text, TokenKind kind);

static inline Prefix prefix_of(const char *text)
{
    return prefix_of_kind(text, TOKEN_FRAME);
}

/* For `spellings`, which may be NULL, see tokenize. */
TokenSet *token_set_new(GHashTable *spellings);
void token_set_free(TokenSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TokenSet, token_set_free)

/* Starts a stretch of the layout; the first is ROLE_HEADER. After ROLE_HIDDEN all are hidden. */
void token_set_begin(TokenSet *set, Role role);

/* Adds a word to the stretch's quote. Only for a set that is spelling. */
void token_set_quote(TokenSet *set, Span written, bool after_space);

/* Returns the token's hash. */
uint32_t token_set_add(TokenSet *set, Prefix prefix, Span text);

/* Adds the token for two that were added before, spelled as `prefix`, one, a space and the other.
 */
uint32_t token_set_add_pair(TokenSet *set, Prefix prefix, uint32_t first, uint32_t second);

/* Of more than TOKENS_MAX tokens, an even sample is kept. The set can only be freed afterwards. */
Tokens *token_set_finish(TokenSet *set);
