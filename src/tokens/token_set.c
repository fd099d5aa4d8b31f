#include "tokens/token_log.h"

enum {
    FIRST_CAPACITY = 8192,
    RADIX_BITS = 9,
    RADIX = 1 << RADIX_BITS,
    MOVES_PER_HASH_MAX = 4,
    FIRST_STRETCHES = 128,
    SHORT_TEXT_STRETCHES = 6, /* no more than a passage */
};

struct TokenSet {
    TokenLog log;        /* must be the first */
    GHashTable *spelled; /* also of tokens past the limit; NULL if nobody asked */
    GHashTable *spellings;
    GString *quotes;    /* NULL if nobody asked */
    Stretch *stretches; /* the last is open */
    size_t stretch_count;
    size_t stretch_capacity;
    size_t text_stretches;
    size_t hidden_start; /* in `hashes`; SIZE_MAX while nothing is hidden */
};

Prefix prefix_of_kind(const char *text, TokenKind kind)
{
    return (Prefix){text, XXH3_64bits(text, strlen(text)), kind};
}

TokenSet *token_set_new(GHashTable *spellings)
{
    TokenSet *set = g_new(TokenSet, 1);
    *set = (TokenSet){
        .log = {g_new(uint32_t, FIRST_CAPACITY), 0, FIRST_CAPACITY, spellings != NULL},
        .spellings = spellings,
        .stretches = g_new(Stretch, FIRST_STRETCHES),
        .stretch_capacity = FIRST_STRETCHES,
        .hidden_start = SIZE_MAX,
    };
    if (spellings) {
        set->spelled = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        set->quotes = g_string_new(NULL);
    }
    token_set_begin(set, ROLE_HEADER);
    return set;
}

void token_set_free(TokenSet *set)
{
    if (set->spelled) {
        g_hash_table_unref(set->spelled);
        g_string_free(set->quotes, TRUE);
    }
    g_free(set->stretches);
    g_free(set->log.hashes);
    g_free(set);
}

void token_set_begin(TokenSet *set, Role role)
{
    if (role == ROLE_HIDDEN)
        set->hidden_start = MIN(set->hidden_start, set->log.size);
    if (set->hidden_start != SIZE_MAX)
        role = ROLE_HIDDEN;
    if (set->stretch_count == set->stretch_capacity) {
        set->stretch_capacity *= 2;
        set->stretches = g_renew(Stretch, set->stretches, set->stretch_capacity);
    }
    set->stretches[set->stretch_count++] =
        (Stretch){role, (uint32_t)set->log.size, set->quotes ? (uint32_t)set->quotes->len : 0};
    set->text_stretches += role == ROLE_TEXT;
}

void token_set_quote(TokenSet *set, Span written, bool after_space)
{
    if (after_space)
        g_string_append_c(set->quotes, ' ');
    span_append(set->quotes, written);
}

void token_set_grow(TokenSet *set)
{
    set->log.capacity *= 2;
    set->log.hashes = g_renew(uint32_t, set->log.hashes, set->log.capacity);
}

static const char *spelling_of(const TokenSet *set, uint32_t hash)
{
    return g_hash_table_lookup(set->spelled, GUINT_TO_POINTER(hash));
}

void token_set_spell(TokenSet *set, uint32_t hash, Prefix prefix, Span text)
{
    if (spelling_of(set, hash))
        return;
    g_autofree char *valid = g_utf8_make_valid(text.bytes, (gssize)text.size);
    g_hash_table_insert(set->spelled, GUINT_TO_POINTER(hash),
                        g_strconcat(prefix.text, valid, NULL));
}

__attribute__((flatten)) uint32_t token_set_add(TokenSet *set, Prefix prefix, Span text)
{
    return token_set_add_inline(set, &prefix, text);
}

uint32_t token_set_add_pair(TokenSet *set, Prefix prefix, uint32_t first, uint32_t second)
{
    uint32_t hash = token_set_add_key(set, &prefix, (uint64_t)first << 32 | second);
    if (set->spelled && !spelling_of(set, hash))
        g_hash_table_insert(
            set->spelled, GUINT_TO_POINTER(hash),
            g_strconcat(prefix.text, spelling_of(set, first), " ", spelling_of(set, second), NULL));
    return hash;
}

/* Two passes of a radix sort: orders by the bits from `shift` on, and otherwise keeps the order. */
static inline void sort_by_two_digits(uint32_t *hashes, uint32_t *spare, size_t size,
                                      unsigned shift)
{
    uint32_t low[RADIX + 1] = {0};
    uint32_t high[RADIX + 1] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++) {
        low[(hashes[i] >> shift) % RADIX + 1]++;
        high[(hashes[i] >> (shift + RADIX_BITS)) % RADIX + 1]++;
    }
#pragma GCC unroll 4
    for (size_t digit = 1; digit < RADIX; digit++) {
        low[digit] += low[digit - 1];
        high[digit] += high[digit - 1];
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++)
        spare[low[(hashes[i] >> shift) % RADIX]++] = hashes[i];
#pragma GCC unroll 4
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
 * get the whole radix sort, which nothing can slow down. On real mail this takes 8 microseconds a
 * message, and g_qsort_with_data 125: more than all the rest of a scan. */
static void sort(uint32_t *hashes, uint32_t *spare, size_t size)
{
    const unsigned top = 32 - 2 * RADIX_BITS;
    sort_by_two_digits(hashes, spare, size, top);
    if (sort_nearly_sorted(hashes, size))
        return;
    sort_by_two_digits(hashes, spare, size, 0);
    sort_by_two_digits(hashes, spare, size, top);
}

/* Sorted hashes without repeats. */
typedef struct Distinct {
    const uint32_t *hashes;
    const uint32_t *ends; /* the position that was after each one's last repeat */
    size_t count;
    size_t kept; /* an even sample of them */
} Distinct;

/* Overwrites `hashes` and `spare`, which the result points into. */
static Distinct find_distinct(uint32_t *hashes, uint32_t *spare, size_t size)
{
    if (size == 0)
        return (Distinct){0};
    sort(hashes, spare, size);
    size_t last = 0;
    uint32_t previous = hashes[0];
    for (size_t i = 0; i < size; i++) {
        last += hashes[i] != previous;
        hashes[last] = previous = hashes[i];
        spare[last] = (uint32_t)i + 1;
    }
    return (Distinct){hashes, spare, last + 1, MIN(last + 1, TOKENS_MAX)};
}

static inline size_t sampled(const Distinct *distinct, size_t i)
{
    return distinct->count > distinct->kept
               ? (size_t)((uint64_t)i * distinct->count / distinct->kept)
               : i;
}

static Tokens *tokens_of(Distinct shown, size_t room, const Layout *layout)
{
    Tokens *tokens = tokens_new_with_layout(room, layout);
    uint8_t *occurrences = tokens->occurrences;
    for (size_t i = 0; i < shown.kept; i++) {
        size_t chosen = sampled(&shown, i);
        uint32_t count = shown.ends[chosen] - (chosen > 0 ? shown.ends[chosen - 1] : 0);
        tokens->hashes[i] = shown.hashes[chosen];
        occurrences[i] = (uint8_t)MIN(count, UINT8_MAX);
    }
    return tokens;
}

/* Leaves in `hidden` only what is not shown as well, and no more than there is room for. */
static void drop_shown(uint32_t *hashes, Distinct *hidden, const Distinct *shown)
{
    size_t count = 0;
    for (size_t i = 0, other = 0; i < hidden->count; i++) {
        while (other < shown->count && shown->hashes[other] < hashes[i])
            other++;
        if (other == shown->count || shown->hashes[other] != hashes[i])
            hashes[count++] = hashes[i];
    }
    hidden->count = count;
    hidden->kept = MIN(count, TOKENS_MAX - shown->kept);
}

/* Merges from the back, where `tokens` has room for them. */
static void add_hidden(Tokens *tokens, const Distinct *hidden)
{
    tokens->hidden = hidden->kept;
    size_t shown = tokens->count - hidden->kept;
    for (size_t left = hidden->kept; left > 0; left--) {
        uint32_t hash = hidden->hashes[sampled(hidden, left - 1)];
        for (; shown > 0 && tokens->hashes[shown - 1] > hash; shown--) {
            tokens->hashes[shown + left - 1] = tokens->hashes[shown - 1];
            tokens->occurrences[shown + left - 1] = tokens->occurrences[shown - 1];
        }
        tokens->hashes[shown + left - 1] = hash;
        tokens->occurrences[shown + left - 1] = 0;
    }
}

static void hand_over_spellings(const TokenSet *set, const Tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++)
        g_hash_table_insert(set->spellings, GUINT_TO_POINTER(tokens->hashes[i]),
                            g_strconcat(tokens->occurrences[i] > 0 ? "" : "hidden:",
                                        spelling_of(set, tokens->hashes[i]), NULL));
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

/* The result points into `set`. */
static Layout end_layout(TokenSet *set)
{
    if (set->text_stretches <= SHORT_TEXT_STRETCHES && set->hidden_start >= set->log.size)
        return (Layout){0};
    token_set_begin(set, ROLE_MARKUP);
    return (Layout){set->stretch_count - 1, set->stretches, set->log.hashes,
                    set->quotes ? set->quotes->str : ""};
}

Tokens *token_set_finish(TokenSet *set)
{
    Layout layout = end_layout(set);
    size_t size = set->log.size;
    size_t split = MIN(set->hidden_start, size);
    g_autofree uint32_t *hashes = g_new(uint32_t, 2 * size + 1);
    memcpy(hashes, set->log.hashes, size * sizeof *hashes);
    uint32_t *spare = hashes + size;
    Distinct shown = find_distinct(hashes, spare, split);
    Distinct hidden = find_distinct(hashes + split, spare + split, size - split);
    drop_shown(hashes + split, &hidden, &shown);
    Tokens *tokens = tokens_of(shown, shown.kept + hidden.kept, &layout);
    add_hidden(tokens, &hidden);
    if (shown.count > TOKENS_MAX)
        mark_excess(set, tokens);
    if (set->spellings)
        hand_over_spellings(set, tokens);
    return tokens;
}
