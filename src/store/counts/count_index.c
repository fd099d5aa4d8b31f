/* A count is one 32-bit entry. The top bits of its hash choose a bucket, so the entry need not hold
 * them. That leaves room for a code, which is the place of the count's tally in a table. The table
 * is short, because most tokens were seen in one report, and so share their tally with many. */
#include "store/counts/count_index.h"

#include <string.h>

enum {
    BUCKET_COUNTS = 12, /* at most, on average */
    WINDOW = 16,        /* entries that a look-up compares at once */
    BLOCK = 64,         /* look-ups whose cache misses overlap */
    RECENT_BITS = 13,
};

struct CountIndex {
    size_t bytes;
    bool is_empty;
    unsigned code_bits;
    uint32_t bucket_mask;
    uint32_t *starts;  /* the place of each bucket's first entry, and then the number of entries */
    uint32_t *entries; /* in ascending order of hash, and then a window of padding */
    Tally tallies[];   /* the code 0 means none */
};

/* Gives each count a code, and returns the number of codes. Equal tallies nearly always get the
 * same one. */
static size_t assign_codes(const CountArray *array, uint32_t *codes, Tally *tallies)
{
    uint32_t recent[1 << RECENT_BITS] = {0};
    uint32_t used = 1;
    tallies[0] = (Tally){{0}};
    for (size_t i = 0; i < array->size; i++) {
        Tally tally = array->counts[i].tally;
        uint32_t mixed = tally.of[LABEL_HAM] * 0x9e3779b1U + tally.of[LABEL_SPAM] * 0x85ebca6bU;
        uint32_t *code = &recent[mixed >> (32 - RECENT_BITS)];
        if (*code == 0 || memcmp(&tallies[*code], &tally, sizeof tally) != 0) {
            tallies[used] = tally;
            *code = used++;
        }
        codes[i] = *code;
    }
    return used;
}

static uint32_t bucket_of(const CountIndex *index, uint32_t hash)
{
    return hash >> (32 - index->code_bits) & index->bucket_mask;
}

CountIndex *count_index_new(const CountArray *array, unsigned shared_bits)
{
    g_autofree uint32_t *codes = g_new(uint32_t, array->size + 1);
    g_autofree Tally *tallies = g_new(Tally, array->size + 1);
    size_t used = assign_codes(array, codes, tallies);
    unsigned code_bits =
        MAX(g_bit_storage(used - 1), shared_bits + g_bit_storage(array->size / BUCKET_COUNTS));
    size_t buckets = (size_t)1 << (code_bits - shared_bits);
    size_t bytes = sizeof(CountIndex) + used * sizeof(Tally) +
                   (buckets + 1 + array->size + WINDOW) * sizeof(uint32_t);
    CountIndex *index = g_malloc0(bytes);
    uint32_t *starts = (uint32_t *)&index->tallies[used];
    *index = (CountIndex){bytes,  array->size == 0,    code_bits, (uint32_t)buckets - 1,
                          starts, starts + buckets + 1};
    memcpy(index->tallies, tallies, used * sizeof(Tally));
    for (size_t i = 0; i < array->size; i++) {
        index->entries[i] = array->counts[i].hash << code_bits | codes[i];
        starts[bucket_of(index, array->counts[i].hash) + 1]++;
    }
    for (size_t i = 0; i < buckets; i++)
        starts[i + 1] += starts[i];
    return index;
}

size_t count_index_bytes(const CountIndex *index)
{
    return index->bytes;
}

/* The code of `hash`, or 0. The last loop has no branch, so that the compiler vectorizes it. */
static inline uint32_t find_code(const CountIndex *index, const uint32_t *start, uint32_t hash)
{
    const uint32_t *entries = index->entries + start[0];
    int32_t size = (int32_t)(start[1] - start[0]);
    uint32_t wanted = hash << index->code_bits;
    uint32_t code_mask = (1U << index->code_bits) - 1;
    for (; G_UNLIKELY(size > WINDOW); size -= size / 2)
        entries += entries[size / 2] <= (wanted | code_mask) ? size / 2 : 0;
    uint32_t entry = 0;
#pragma GCC unroll 4
    for (int32_t i = 0; i < WINDOW; i++)
        entry |= entries[i] & -(uint32_t)(((entries[i] & ~code_mask) == wanted) & (i < size));
    return entry & code_mask;
}

/* A look-up is a chain of cache misses, and whether it finds anything cannot be predicted. Taking
 * each step for a block of hashes, without branches, lets the misses overlap. */
static void get_block(const CountIndex *index, const uint32_t *hashes, size_t count, Tally *tallies)
{
    const uint32_t *starts[BLOCK];
    uint32_t codes[BLOCK];
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(starts[i] = &index->starts[bucket_of(index, hashes[i])]);
    /* These are loads, because a processor that is busy drops prefetches. */
    const volatile uint32_t *entries = index->entries;
    for (size_t i = 0; i < count; i++) {
        (void)entries[*starts[i]];
        (void)entries[*starts[i] + WINDOW - 1];
    }
    for (size_t i = 0; i < count; i++) {
        codes[i] = find_code(index, starts[i], hashes[i]);
        __builtin_prefetch(&index->tallies[codes[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        const Tally *either[] = {&tallies[i], &index->tallies[codes[i]]};
        tallies[i] = *either[codes[i] != 0];
    }
}

void count_index_get(const CountIndex *index, const uint32_t *hashes, size_t count, Tally *tallies)
{
    for (size_t first = 0; !index->is_empty && first < count; first += BLOCK)
        get_block(index, hashes + first, MIN(BLOCK, count - first), tallies + first);
}
