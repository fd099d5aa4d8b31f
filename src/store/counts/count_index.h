/* Counts in the form that the cache holds: quick to look up, and about 5 bytes each. Never changed
 * once made, so any thread may read one. */
#pragma once

#include "store/counts/count_array.h"

typedef struct CountIndex CountIndex;

/* The hashes of `array` all have the same top `shared_bits`. Free the result with g_free. */
CountIndex *count_index_new(const CountArray *array, unsigned shared_bits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CountIndex, g_free)

size_t count_index_bytes(const CountIndex *index);

/* Overwrites the tally of each of the `count` hashes that the index holds. The hashes must have the
 * same top bits as the index's. */
void count_index_get(const CountIndex *index, const uint32_t *hashes, size_t count, Tally *tallies);
