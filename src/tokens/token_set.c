#include "tokens/token_set.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_CAPACITY = 8192,
    RADIX_BITS = 9,
    RADIX = 1 << RADIX_BITS,
    MOVES_PER_HASH_MAX = 4,
};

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

static inline uint32_t hash_of(Prefix prefix, const void *bytes, size_t size)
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

static inline uint32_t add_hash(TokenSet *set, uint32_t hash)
{
    if (G_UNLIKELY(set->size == set->capacity)) {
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

bool token_set_is_spelling(const TokenSet *set)
{
    return set->spelled != NULL;
}

G_GNUC_NO_INLINE void token_set_spell(TokenSet *set, uint32_t hash, Prefix prefix, Span text)
{
    if (spelling_of(set, hash))
        return;
    g_autofree char *valid = g_utf8_make_valid(text.bytes, (gssize)text.size);
    g_hash_table_insert(set->spelled, GUINT_TO_POINTER(hash),
                        g_strconcat(prefix.text, valid, NULL));
}

uint32_t token_set_add(TokenSet *set, Prefix prefix, Span text)
{
    uint32_t hash = hash_of(prefix, text.bytes, text.size);
    if (G_UNLIKELY(set->spelled))
        token_set_spell(set, hash, prefix, text);
    return add_hash(set, hash);
}

uint32_t token_set_add_key(TokenSet *set, Prefix prefix, uint64_t key)
{
    return add_hash(set, hash_of(prefix, &key, sizeof key));
}

uint32_t token_set_add_pair(TokenSet *set, Prefix prefix, uint32_t first, uint32_t second)
{
    uint32_t hash = token_set_add_key(set, prefix, (uint64_t)first << 32 | second);
    if (set->spelled && !spelling_of(set, hash))
        g_hash_table_insert(
            set->spelled, GUINT_TO_POINTER(hash),
            g_strconcat(prefix.text, spelling_of(set, first), " ", spelling_of(set, second), NULL));
    return hash;
}

/* Two passes of a radix sort: orders by the bits from `shift` on, and otherwise keeps the order. */
static void sort_by_two_digits(uint32_t *hashes, uint32_t *spare, size_t size, unsigned shift)
{
    uint32_t low[RADIX + 1] = {0};
    uint32_t high[RADIX + 1] = {0};
    for (size_t i = 0; i < size; i++) {
        low[(hashes[i] >> shift) % RADIX + 1]++;
        high[(hashes[i] >> (shift + RADIX_BITS)) % RADIX + 1]++;
    }
    for (size_t digit = 1; digit < RADIX; digit++) {
        low[digit] += low[digit - 1];
        high[digit] += high[digit - 1];
    }
    for (size_t i = 0; i < size; i++)
        spare[low[(hashes[i] >> shift) % RADIX]++] = hashes[i];
    for (size_t i = 0; i < size; i++)
        hashes[high[(spare[i] >> (shift + RADIX_BITS)) % RADIX]++] = spare[i];
}

/* An insertion sort, which gives up once it has moved too much. */
static bool sort_nearly_sorted(uint32_t *hashes, size_t size)
{
    size_t moves = 0;
    for (size_t i = 1; i < size; i++) {
        uint32_t hash = hashes[i];
        if (G_LIKELY(hashes[i - 1] <= hash))
            continue;
        size_t at = i;
        for (; at > 0 && hashes[at - 1] > hash; at--)
            hashes[at] = hashes[at - 1];
        hashes[at] = hash;
        if ((moves += i - at) > size * MOVES_PER_HASH_MAX)
            return false;
    }
    return true;
}

/* The top bits tell nearly all of a message's hashes apart. Words that were chosen to share them
 * get the whole radix sort, which nothing can slow down. */
static void sort(uint32_t *hashes, uint32_t *spare, size_t size)
{
    const unsigned top = 32 - 2 * RADIX_BITS;
    sort_by_two_digits(hashes, spare, size, top);
    if (sort_nearly_sorted(hashes, size))
        return;
    sort_by_two_digits(hashes, spare, size, 0);
    sort_by_two_digits(hashes, spare, size, top);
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
