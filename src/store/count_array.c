#include "store/count_array.h"

#include <string.h>

enum {
    BLOCK = 64, /* look-ups whose cache misses overlap */
    WINDOW = 4, /* counts that a look-up compares */
};

CountArray *count_array_new(const void *counts, size_t size)
{
    CountArray *array = g_malloc(sizeof *array + size * sizeof(Count));
    *array = (CountArray){.size = size};
    if (size > 0)
        memcpy(array->counts, counts, count_array_bytes(array));
    return array;
}

/* After the counts comes a window of padding, and then the index: for each value of the hash's next
 * bits, the place of the first count that has it or a higher one. It has about as many entries as
 * there are counts, so nearly every hash is within a window of its entry. */
static uint32_t *index_of(const CountArray *array)
{
    return (uint32_t *)&array->counts[array->size + WINDOW];
}

static uint32_t *index_entry(const CountArray *array, uint32_t hash)
{
    return &index_of(array)[hash >> array->index_shift & array->index_mask];
}

size_t count_array_footprint(const CountArray *array)
{
    return sizeof *array + (array->size + WINDOW) * sizeof(Count) +
           ((size_t)array->index_mask + 1) * sizeof(uint32_t);
}

CountArray *count_array_new_indexed(const void *counts, size_t size, unsigned bits)
{
    unsigned index_bits = MIN(g_bit_storage(size * 2 / 3), 32 - bits);
    CountArray head = {size, 32 - bits - index_bits, (uint32_t)(((uint64_t)1 << index_bits) - 1)};
    CountArray *array = g_malloc(count_array_footprint(&head));
    *array = head;
    if (size > 0)
        memcpy(array->counts, counts, count_array_bytes(array));
    memset(&array->counts[size], 0xff, WINDOW * sizeof(Count));
    uint32_t *index = index_of(array);
    memset(index, 0xff, ((size_t)head.index_mask + 1) * sizeof *index);
    for (size_t i = size; i-- > 0;)
        *index_entry(array, array->counts[i].hash) = (uint32_t)i;
    uint32_t next = (uint32_t)size;
    for (size_t i = (size_t)head.index_mask + 1; i-- > 0;)
        index[i] = next = MIN(index[i], next);
    return array;
}

void count_array_search(const void *counts, size_t size, uint32_t hash, Tally *tally)
{
    size_t at = place_of_hash(counts, sizeof(Count), size, hash);
    if (at < size)
        memcpy(tally, (const char *)counts + at * sizeof(Count) + offsetof(Count, tally),
               sizeof *tally);
}

static inline void get_from(const CountArray *array, const Count *window, uint32_t hash,
                            Tally *tally)
{
    if (G_UNLIKELY(window[WINDOW - 1].hash < hash)) {
        count_array_search(array->counts, array->size, hash, tally);
        return;
    }
    size_t below = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < WINDOW - 1; i++)
        below += window[i].hash < hash;
    bool is_padding = &window[below] >= &array->counts[array->size];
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
        const CountArray *array = slots[page_number(hashes[i], bits)];
        if (!array)
            continue;
        __builtin_prefetch(entries[found] = index_entry(array, hashes[i]));
        pages[found] = array;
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
