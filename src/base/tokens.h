/* What is left of a message once it has been read: the hashes of its distinct tokens. */
#pragma once

#include <glib.h>
#include <stdbool.h>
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
    TOKEN_NOTE = 14,   /* only in the ledger, and no evidence */
    TOKEN_SKETCH = 15, /* never among a message's tokens; see bayes/sketch.h */
    TOKEN_KINDS = 16,  /* that there is room for */
} TokenKind;

/* The note that a report is to be held, however clear its tokens are. No hash is higher. */
#define NEEDS_HOLD (UINT32_MAX - TOKEN_KINDS + 1 + TOKEN_NOTE)

static inline TokenKind token_kind(uint32_t hash)
{
    return (TokenKind)(hash % TOKEN_KINDS);
}

typedef enum Role {
    ROLE_HEADER, /* also the structure: what every passage is judged with */
    ROLE_TEXT,
    ROLE_MARKUP, /* links, tags and the length: they belong to no passage */
    ROLE_HIDDEN, /* text and links that the reader seems not to be shown */
} Role;

/* A few words in a row, or other tokens that were found one after another. */
typedef struct Stretch {
    Role role;
    uint32_t start;       /* in the layout's `hashes` */
    uint32_t quote_start; /* in its `quotes` */
} Stretch;

/* Where in a message its tokens stand. It is never stored, since the text could be told from it. */
typedef struct Layout {
    size_t count;             /* 0 if the message is short and hides nothing */
    const Stretch *stretches; /* one more than `count`, to end the last; hidden ones come last */
    const uint32_t *hashes;   /* in order, with repeats, and with any that a limit left out */
    const char *quotes;       /* the words as written; empty unless tokens were spelled */
} Layout;

/* The two arrays lie back to back, so `hashes` is also the packed form that the ledger keeps. */
typedef struct Tokens {
    size_t count;
    size_t hidden; /* how many of them occur only in hidden text; always 0 in the ledger */
    Layout layout;
    uint8_t *occurrences; /* of each hash outside hidden text, up to 255 */
    uint32_t hashes[];    /* strictly ascending */
} Tokens;

/* Room for `count` tokens, which the caller fills in. Free it with g_free. */
Tokens *tokens_new(size_t count);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, g_free)

/* The same with a copy of `layout`. */
Tokens *tokens_new_with_layout(size_t count, const Layout *layout);

static inline size_t tokens_packed_size(const Tokens *tokens)
{
    return tokens->count * TOKEN_PACKED_SIZE;
}

static inline bool tokens_need_hold(const Tokens *tokens)
{
    return tokens->count > 0 && tokens->hashes[tokens->count - 1] == NEEDS_HOLD;
}

/* The memory that `tokens` takes. */
size_t tokens_size(const Tokens *tokens);

/* A copy of the packed form, or NULL if the bytes break a rule of `Tokens`. */
Tokens *tokens_unpack(const void *packed, size_t size);
