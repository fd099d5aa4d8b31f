/* Counts in ascending order of hash: the same array on disk and in the cache. Never changed once
 * made, so any thread may read one. */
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

/* The memory that an indexed page takes. */
size_t count_array_footprint(const CountArray *page);

static inline size_t count_array_bytes(const CountArray *page)
{
    return page->size * sizeof(Count);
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

/* The same for one hash, in `size` counts that have no index and need not be aligned. */
void count_array_search(const void *counts, size_t size, uint32_t hash, Tally *tally);

/* All of `older` and `newer`; where both have a hash, `newer` wins. */
CountArray *count_array_merge(const CountArray *older, const CountArray *newer, bool keep_zeros);
