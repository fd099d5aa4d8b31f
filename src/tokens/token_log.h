/* Adds tokens to a set without a call, for the loop over a text's words. Private to this folder. */
#pragma once

#include "tokens/token_set.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* What a TokenSet starts with. */
typedef struct TokenLog {
    uint32_t *hashes; /* in order of addition, with repeats */
    size_t size;
    size_t capacity;
    bool is_spelling;
} TokenLog;

void token_set_grow(TokenSet *set);
void token_set_spell(TokenSet *set, uint32_t hash, Prefix prefix, Span text);

static inline bool token_set_is_spelling(const TokenSet *set)
{
    return G_UNLIKELY(((const TokenLog *)set)->is_spelling);
}

static inline uint32_t token_set_add_bytes(TokenSet *set, const Prefix *prefix, const void *bytes,
                                           size_t size)
{
    TokenLog *log = (TokenLog *)set;
    if (G_UNLIKELY(log->size == log->capacity))
        token_set_grow(set);
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(bytes, size, prefix->seed);
    return log->hashes[log->size++] = hash * TOKEN_KINDS + prefix->kind;
}

/* The same as token_set_add. */
static inline uint32_t token_set_add_inline(TokenSet *set, const Prefix *prefix, Span text)
{
    uint32_t hash = token_set_add_bytes(set, prefix, text.bytes, text.size);
    if (token_set_is_spelling(set))
        token_set_spell(set, hash, *prefix, text);
    return hash;
}

/* Adds the token that `key` stands for: the way for one that is made of others, whose hashes are at
 * hand. Returns its hash, which must be given to token_set_spell if the set is spelling. */
static inline uint32_t token_set_add_key(TokenSet *set, const Prefix *prefix, uint64_t key)
{
    return token_set_add_bytes(set, prefix, &key, sizeof key);
}
