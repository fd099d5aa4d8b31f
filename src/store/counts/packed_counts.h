/* Counts in the form that a row of `pages` holds. Most tokens were seen a few times under one
 * label, and such a small count is stored in 6 bytes instead of 12. Private to store/. */
#pragma once

#include "store/counts/count_array.h"

enum { SMALL_COUNT_BYTES = sizeof(uint32_t) + sizeof(uint16_t) };

/* Two arrays, each in ascending order of hash. Neither need be aligned. */
typedef struct PackedCounts {
    const void *full; /* of Count */
    size_t full_size;
    const void *small; /* each a hash, then 16 bits: twice the tally plus its label */
    size_t small_size;
} PackedCounts;

/* The result points into `buffer`, which must have room for twice `size` Counts. */
PackedCounts packed_counts_of(const Count *counts, size_t size, void *buffer);

static inline size_t packed_counts_size(const PackedCounts *packed)
{
    return packed->full_size + packed->small_size;
}

/* Writes all of them into `counts`, in ascending order of hash. */
void packed_counts_unpack(const PackedCounts *packed, Count *counts);

/* Overwrites `tally` if there is a count for `hash`. */
void packed_counts_search(const PackedCounts *packed, uint32_t hash, Tally *tally);
