/* Counts in ascending order of hash: the same array on disk and in the cache. Never changed once
 * made, so any thread may read one. */
#pragma once

#include "base/counts.h"

#include <glib.h>
#include <stdbool.h>

typedef struct Page {
    size_t size;
    Count counts[];
} Page;

/* A copy of `size` counts, which need not be aligned. Free it with g_free. */
Page *page_new(const void *counts, size_t size);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, g_free)

static inline size_t page_bytes(const Page *page)
{
    return page->size * sizeof(Count);
}

/* The number of the page that holds `hash` when there are 1 << bits: its top bits. */
static inline size_t page_number(uint32_t hash, unsigned bits)
{
    return (size_t)(((uint64_t)hash << bits) >> 32);
}

/* Overwrites the tally of each of `hashes` that the page holds. They and the page's hashes all
 * share their top `bits`. */
void page_get(const Page *page, unsigned bits, const uint32_t *hashes, size_t count,
              Tally *tallies);

/* All of `older` and `newer`; where both have a hash, `newer` wins. */
Page *page_merge(const Page *older, const Page *newer, bool keep_zeros);
