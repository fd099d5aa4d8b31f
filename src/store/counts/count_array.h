/* Token counts, in ascending order of hash. An array never changes once it is made, so any thread
 * may read it. */
#pragma once

#include "base/counts.h"

#include <glib.h>
#include <stdbool.h>

typedef struct CountArray {
    size_t size;
    Count counts[];
} CountArray;

/* A copy of `size` counts, which need not be aligned. Free it with g_free. */
CountArray *count_array_new(const void *counts, size_t size);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CountArray, g_free)

static inline size_t count_array_bytes(const CountArray *array)
{
    return array->size * sizeof(Count);
}

/* The number of the page that holds `hash` when there are 1 << bits: its top bits. */
static inline size_t page_number(uint32_t hash, unsigned bits)
{
    return (size_t)(((uint64_t)hash << bits) >> 32);
}

/* All of `older` and `newer`; where both have a hash, `newer` wins. */
CountArray *count_array_merge(const CountArray *older, const CountArray *newer, bool keep_zeros);
