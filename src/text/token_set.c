#include "text/token_set.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 4096, RADIX_BITS = 8, RADIX = 1 << RADIX_BITS, PASSES = 32 / RADIX_BITS };

struct TokenSet {
    uint32_t *hashes; /* in order of addition, with repeats */
    size_t size;
    size_t capacity;
    GHashTable *spelled; /* also of tokens past the limit; NULL if nobody asked */
    GHashTable *spellings;
};

Prefix prefix_of_kind(const char *text, TokenKind kind)
{
    return (Prefix){text, XXH3_64bits(text, strlen(text)), kind};
}

static uint32_t hash_of(Prefix prefix, const void *bytes, size_t size)
{
    return (uint32_t)XXH3_64bits_withSeed(bytes, size, prefix.seed) * TOKEN_KINDS + prefix.kind;
}

TokenSet *token_set_new(GHashTable *spellings)
{
    TokenSet *set = g_new(TokenSet, 1);
    *set = (TokenSet){g_new(uint32_t, FIRST_CAPACITY), 0, FIRST_CAPACITY, NULL, spellings};
    if (spellings)
        set->spelled = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return set;
}

void token_set_free(TokenSet *set)
{
    if (set->spelled)
        g_hash_table_unref(set->spelled);
    g_free(set->hashes);
    g_free(set);
}

static uint32_t add_hash(TokenSet *set, uint32_t hash)
{
    if (set->size == set->capacity) {
        set->capacity *= 2;
        set->hashes = g_renew(uint32_t, set->hashes, set->capacity);
    }
    set->hashes[set->size++] = hash;
    return hash;
}

static const char *spelling_of(const TokenSet *set, uint32_t hash)
{
    return g_hash_table_lookup(set->spelled, GUINT_TO_POINTER(hash));
}

uint32_t token_set_add(TokenSet *set, Prefix prefix, Span text)
{
    uint32_t hash = hash_of(prefix, text.bytes, text.size);
    if (set->spelled && !spelling_of(set, hash)) {
        g_autofree char *valid = g_utf8_make_valid(text.bytes, (gssize)text.size);
        g_hash_table_insert(set->spelled, GUINT_TO_POINTER(hash),
                            g_strconcat(prefix.text, valid, NULL));
    }
    return add_hash(set, hash);
}

uint32_t token_set_add_pair(TokenSet *set, Prefix prefix, uint32_t first, uint32_t second)
{
    uint64_t both = (uint64_t)first << 32 | second;
    uint32_t hash = hash_of(prefix, &both, sizeof both);
    if (set->spelled && !spelling_of(set, hash))
        g_hash_table_insert(
            set->spelled, GUINT_TO_POINTER(hash),
            g_strconcat(prefix.text, spelling_of(set, first), " ", spelling_of(set, second), NULL));
    return add_hash(set, hash);
}

/* A radix sort: no choice of words can slow it down. */
static void sort(uint32_t *hashes, uint32_t *spare, size_t size)
{
    uint32_t starts[PASSES][RADIX] = {0};
    for (size_t i = 0; i < size; i++)
        for (int pass = 0; pass < PASSES; pass++)
            starts[pass][hashes[i] >> (pass * RADIX_BITS) & (RADIX - 1)]++;
    for (int pass = 0; pass < PASSES; pass++) {
        const uint32_t *from = pass % 2 ? spare : hashes;
        uint32_t *to = pass % 2 ? hashes : spare;
        uint32_t total = 0;
        for (int digit = 0; digit < RADIX; digit++) {
            uint32_t count = starts[pass][digit];
            starts[pass][digit] = total;
            total += count;
        }
        for (size_t i = 0; i < size; i++)
            to[starts[pass][from[i] >> (pass * RADIX_BITS) & (RADIX - 1)]++] = from[i];
    }
}

/* Moves the distinct hashes to the front and returns their number. `ends` is given the position
 * after each one's last repeat. */
static size_t remove_repeats(uint32_t *hashes, uint32_t *ends, size_t size)
{
    size_t last = 0;
    for (size_t i = 0; i < size; i++) {
        last += hashes[i] != hashes[last];
        hashes[last] = hashes[i];
        ends[last] = (uint32_t)i + 1;
    }
    return size > 0 ? last + 1 : 0;
}

static void hand_over_spellings(const TokenSet *set, const Tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++)
        g_hash_table_insert(set->spellings, GUINT_TO_POINTER(tokens->hashes[i]),
                            g_strdup(spelling_of(set, tokens->hashes[i])));
}

/* Replaces the nearest hash, so that the order holds. */
static void mark_excess(TokenSet *set, Tokens *tokens)
{
    uint32_t hash = token_set_add(set, prefix_of("limit:"), span_of("tokens"));
    size_t i = 0;
    while (i + 1 < tokens->count && tokens->hashes[i] < hash)
        i++;
    tokens->hashes[i] = hash;
    tokens->occurrences[i] = 1;
}

Tokens *token_set_finish(TokenSet *set)
{
    g_autofree uint32_t *ends = g_new(uint32_t, set->size + 1);
    sort(set->hashes, ends, set->size);
    size_t distinct = remove_repeats(set->hashes, ends, set->size);
    Tokens *tokens = tokens_new(MIN(distinct, TOKENS_MAX));
    for (size_t i = 0; i < tokens->count; i++) {
        size_t chosen = distinct > TOKENS_MAX ? (size_t)((uint64_t)i * distinct / TOKENS_MAX) : i;
        uint32_t occurrences = ends[chosen] - (chosen > 0 ? ends[chosen - 1] : 0);
        tokens->hashes[i] = set->hashes[chosen];
        tokens->occurrences[i] = (uint8_t)MIN(occurrences, UINT8_MAX);
    }
    if (distinct > TOKENS_MAX)
        mark_excess(set, tokens);
    if (set->spellings)
        hand_over_spellings(set, tokens);
    return tokens;
}
