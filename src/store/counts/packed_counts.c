#include "store/counts/packed_counts.h"

#include <string.h>

enum { SMALL_TALLY_MAX = UINT16_MAX / LABEL_COUNT };

PackedCounts packed_counts_of(const Count *counts, size_t size, void *buffer)
{
    Count *full = buffer;
    char *small = (char *)(full + size);
    PackedCounts packed = {.full = full, .small = small};
    /* Which array a count belongs in cannot be predicted, so it is written to both. */
    for (size_t i = 0; i < size; i++) {
        uint32_t ham = counts[i].tally.of[LABEL_HAM];
        uint32_t spam = counts[i].tally.of[LABEL_SPAM];
        bool is_small = (MIN(ham, spam) == 0) & ((ham | spam) <= SMALL_TALLY_MAX);
        uint16_t code = (uint16_t)((ham | spam) * LABEL_COUNT + (spam > 0));
        char *place = small + packed.small_size * SMALL_COUNT_BYTES;
        memcpy(place, &counts[i].hash, sizeof(uint32_t));
        memcpy(place + sizeof(uint32_t), &code, sizeof code);
        full[packed.full_size] = counts[i];
        packed.small_size += is_small;
        packed.full_size += !is_small;
    }
    return packed;
}

/* The hash that starts the record at `place`, among records of `width` bytes. */
static inline uint32_t hash_at(const void *records, size_t width, size_t place)
{
    uint32_t hash;
    memcpy(&hash, (const char *)records + place * width, sizeof hash);
    return hash;
}

static inline Count small_at(const char *small, size_t place)
{
    Count count = {hash_at(small, SMALL_COUNT_BYTES, place), {{0}}};
    uint16_t code;
    memcpy(&code, small + place * SMALL_COUNT_BYTES + sizeof(uint32_t), sizeof code);
    count.tally.of[code % LABEL_COUNT] = code / LABEL_COUNT;
    return count;
}

void packed_counts_unpack(const PackedCounts *packed, Count *counts)
{
    size_t small = 0;
    for (size_t full = 0; full < packed->full_size; full++) {
        uint32_t limit = hash_at(packed->full, sizeof(Count), full);
        while (small < packed->small_size &&
               hash_at(packed->small, SMALL_COUNT_BYTES, small) < limit)
            *counts++ = small_at(packed->small, small++);
        memcpy(counts++, (const char *)packed->full + full * sizeof(Count), sizeof(Count));
    }
    while (small < packed->small_size)
        *counts++ = small_at(packed->small, small++);
}

/* The place of `hash` among `size` records in ascending order, or `size`. This is bisection without
 * a branch, which bsearch would mispredict every other time. */
static inline size_t place_of_hash(const void *records, size_t width, size_t size, uint32_t hash)
{
    size_t at = 0;
    for (size_t left = size; left > 1; left -= left / 2)
        at += hash_at(records, width, at + left / 2) <= hash ? left / 2 : 0;
    return size > 0 && hash_at(records, width, at) == hash ? at : size;
}

void packed_counts_search(const PackedCounts *packed, uint32_t hash, Tally *tally)
{
    size_t small = place_of_hash(packed->small, SMALL_COUNT_BYTES, packed->small_size, hash);
    size_t full = place_of_hash(packed->full, sizeof(Count), packed->full_size, hash);
    if (full < packed->full_size)
        memcpy(tally, (const char *)packed->full + full * sizeof(Count) + offsetof(Count, tally),
               sizeof *tally);
    if (small < packed->small_size)
        *tally = small_at(packed->small, small).tally;
}
