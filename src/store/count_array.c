#include "store/count_array.h"

#include <string.h>

enum {
    BLOCK = 64, /* look-ups whose cache misses overlap */
    WINDOW = 4, /* counts that a look-up compares */
};

CountArray *count_array_new(const void *counts, size_t size)
{
    CountArray *page = g_malloc(sizeof *page + size * sizeof(Count));
    *page = (CountArray){.size = size};
    if (size > 0)
        memcpy(page->counts, counts, count_array_bytes(page));
    return page;
}

/* After the counts comes a window of padding, and then the index: for each value of the hash's next
 * bits, the place of the first count that has it or a higher one. It has about as many entries as
 * there are counts, so nearly every hash is within a window of its entry. */
static uint32_t *index_of(const CountArray *page)
{
    return (uint32_t *)&page->counts[page->size + WINDOW];
}

static uint32_t *index_entry(const CountArray *page, uint32_t hash)
{
    return &index_of(page)[hash >> page->index_shift & page->index_mask];
}

size_t count_array_footprint(const CountArray *page)
{
    return sizeof *page + (page->size + WINDOW) * sizeof(Count) +
           ((size_t)page->index_mask + 1) * sizeof(uint32_t);
}

CountArray *count_array_new_indexed(const void *counts, size_t size, unsigned bits)
{
    unsigned index_bits = MIN(g_bit_storage(size * 2 / 3), 32 - bits);
    CountArray head = {size, 32 - bits - index_bits, (uint32_t)(((uint64_t)1 << index_bits) - 1)};
    CountArray *page = g_malloc(count_array_footprint(&head));
    *page = head;
    if (size > 0)
        memcpy(page->counts, counts, count_array_bytes(page));
    memset(&page->counts[size], 0xff, WINDOW * sizeof(Count));
    uint32_t *index = index_of(page);
    memset(index, 0xff, ((size_t)head.index_mask + 1) * sizeof *index);
    for (size_t i = size; i-- > 0;)
        *index_entry(page, page->counts[i].hash) = (uint32_t)i;
    uint32_t next = (uint32_t)size;
    for (size_t i = (size_t)head.index_mask + 1; i-- > 0;)
        index[i] = next = MIN(index[i], next);
    return page;
}

static uint32_t hash_at(const char *counts, size_t place)
{
    uint32_t hash;
    memcpy(&hash, counts + place * sizeof(Count), sizeof hash);
    return hash;
}

/* Bisection without a branch, which bsearch would get wrong every other time. */
void count_array_search(const void *counts, size_t size, uint32_t hash, Tally *tally)
{
    size_t at = 0;
    for (size_t left = size; left > 1; left -= left / 2)
        at += hash_at(counts, at + left / 2) <= hash ? left / 2 : 0;
    if (size > 0 && hash_at(counts, at) == hash)
        memcpy(tally, (const char *)counts + at * sizeof(Count) + offsetof(Count, tally),
               sizeof *tally);
}

static inline void get_from(const CountArray *page, const Count *window, uint32_t hash,
                            Tally *tally)
{
    if (G_UNLIKELY(window[WINDOW - 1].hash < hash)) {
        count_array_search(page->counts, page->size, hash, tally);
        return;
    }
    size_t below = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < WINDOW - 1; i++)
        below += window[i].hash < hash;
    bool is_padding = &window[below] >= &page->counts[page->size];
    const Tally *either[] = {tally, &window[below].tally};
    *tally = *either[(window[below].hash == hash) & !is_padding];
}

/* A look-up is a chain of cache misses, and whether it finds anything cannot be predicted. Taking
 * each step for a block of tokens, without branches, lets the misses overlap. */
static bool get_block(const CountArraySlot *slots, unsigned bits, const uint32_t *hashes,
                      size_t count, Tally *tallies)
{
    const CountArray *pages[BLOCK];
    const uint32_t *entries[BLOCK];
    const Count *windows[BLOCK];
    size_t places[BLOCK];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const CountArray *page = slots[page_number(hashes[i], bits)];
        if (!page)
            continue;
        __builtin_prefetch(entries[found] = index_entry(page, hashes[i]));
        pages[found] = page;
        places[found++] = i;
    }
    for (size_t i = 0; i < found; i++) {
        __builtin_prefetch(windows[i] = &pages[i]->counts[*entries[i]]);
        __builtin_prefetch(&windows[i][WINDOW - 1]);
    }
    for (size_t i = 0; i < found; i++)
        get_from(pages[i], windows[i], hashes[places[i]], &tallies[places[i]]);
    return found == count;
}

bool count_array_get(const CountArraySlot *pages, unsigned bits, const Tokens *tokens,
                     Tally *tallies)
{
    bool is_complete = true;
    for (size_t first = 0; first < tokens->count; first += BLOCK)
        is_complete &= get_block(pages, bits, tokens->hashes + first,
                                 MIN(BLOCK, tokens->count - first), tallies + first);
    return is_complete;
}

CountArray *count_array_merge(const CountArray *older, const CountArray *newer, bool keep_zeros)
{
    CountArray *merged =
        g_malloc(sizeof *merged + count_array_bytes(older) + count_array_bytes(newer));
    size_t size = 0;
    for (size_t i = 0, j = 0; i < older->size || j < newer->size;) {
        const Count *next;
        if (j == newer->size ||
            (i < older->size && older->counts[i].hash < newer->counts[j].hash)) {
            next = &older->counts[i++];
        } else {
            next = &newer->counts[j++];
            i += i < older->size && older->counts[i].hash == next->hash;
        }
        if (keep_zeros || !tally_is_zero(next->tally))
            merged->counts[size++] = *next;
    }
    *merged = (CountArray){.size = size};
    return merged;
}
