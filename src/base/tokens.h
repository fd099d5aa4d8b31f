/* What is left of a message once it has been read: the hashes of its distinct tokens. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
    TOKENS_MAX = 32768, /* distinct tokens in one message */
    TOKEN_PACKED_SIZE = sizeof(uint32_t) + sizeof(uint8_t),
};

/* The low bits of a hash hold its token's kind, because the classifier weighs each kind apart. */
typedef enum TokenKind {
    TOKEN_FRAME, /* all but the text: header fields, structure, links and tricks */
    TOKEN_WORD,
    TOKEN_SUBJECT,
    TOKEN_OPENING,
    TOKEN_PAIR,
    TOKEN_SYMBOL,
    TOKEN_LENGTH,
    TOKEN_STEM,
    TOKEN_SHAPE,
    TOKEN_SKETCH = 15, /* never among a message's tokens; see bayes/sketch.h */
    TOKEN_KINDS = 16,  /* that there is room for */
} TokenKind;

static inline TokenKind token_kind(uint32_t hash)
{
    return (TokenKind)(hash % TOKEN_KINDS);
}

/* The two arrays lie back to back, so `hashes` is also the packed form that the ledger keeps. */
typedef struct Tokens {
    size_t count;
    uint8_t *occurrences; /* of each hash, from 1 to 255 */
    uint32_t hashes[];    /* strictly ascending */
} Tokens;

/* Room for `count` tokens, which the caller fills in. Free it with g_free. */
Tokens *tokens_new(size_t count);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, g_free)

static inline size_t tokens_packed_size(const Tokens *tokens)
{
    return tokens->count * TOKEN_PACKED_SIZE;
}

/* A copy of the packed form, or NULL if the bytes break a rule of `Tokens`. */
Tokens *tokens_unpack(const void *packed, size_t size);
