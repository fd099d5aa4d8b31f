/* Counts in ascending order of hash. Never changed once made, so any thread may read one. */
#pragma once

#include "base/counts.h"
#include "base/tokens.h"

#include <glib.h>
#include <stdbool.h>

typedef struct CountArray {
    size_t size;
    unsigned index_shift; /* these two are for count_array_new_indexed */
    uint32_t index_mask;
    Count counts[];
} CountArray;

/* A copy of `size` counts, which need not be aligned. Free it with g_free. */
CountArray *count_array_new(const void *counts, size_t size);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CountArray, g_free)

/* The same, followed by an index for count_array_get. The hashes share their top `bits`. */
CountArray *count_array_new_indexed(const void *counts, size_t size, unsigned bits);

/* The memory that an indexed array takes. */
size_t count_array_footprint(const CountArray *array);

static inline size_t count_array_bytes(const CountArray *array)
{
    return array->size * sizeof(Count);
}

/* The number of the page that holds `hash` when there are 1 << bits: its top bits. */
static inline size_t page_number(uint32_t hash, unsigned bits)
{
    return (size_t)(((uint64_t)hash << bits) >> 32);
}

/* Where a page is put once it has been read; NULL until then. */
typedef _Atomic(CountArray *) CountArraySlot;

/* Overwrites the tally of each token that the 1 << bits indexed pages hold. Returns false if it had
 * to pass over a page that has not been read. */
bool count_array_get(const CountArraySlot *pages, unsigned bits, const Tokens *tokens,
                     Tally *tallies);

/* The hash that starts the record at `place`, among records of `width` bytes. */
static inline uint32_t hash_at(const void *records, size_t width, size_t place)
{
    uint32_t hash;
    memcpy(&hash, (const char *)records + place * width, sizeof hash);
    return hash;
}

/* The place of `hash` among `size` such records in ascending order, or `size`. This is bisection
 * without a branch, which bsearch would mispredict every other time. */
static inline size_t place_of_hash(const void *records, size_t width, size_t size, uint32_t hash)
{
    size_t at = 0;
    for (size_t left = size; left > 1; left -= left / 2)
        at += hash_at(records, width, at + left / 2) <= hash ? left / 2 : 0;
    return size > 0 && hash_at(records, width, at) == hash ? at : size;
}

/* As count_array_get, for one hash, in `size` counts that have no index and need not be aligned. */
void count_array_search(const void *counts, size_t size, uint32_t hash, Tally *tally);

/* All of `older` and `newer`; where both have a hash, `newer` wins. */
CountArray *count_array_merge(const CountArray *older, const CountArray *newer, bool keep_zeros);
