#include "store/page.h"

#include <string.h>

enum {
    BLOCK = 64,
    CORRECTIONS = 2, /* and one more in a lone page, which can be large */
    WINDOW = 8,
};

Page *page_new(const void *counts, size_t size)
{
    Page *page = g_malloc(sizeof *page + size * sizeof(Count));
    page->size = size;
    if (size > 0)
        memcpy(page->counts, counts, page_bytes(page));
    return page;
}

static int compare_hash(const void *hash, const void *count)
{
    uint32_t a = *(const uint32_t *)hash;
    uint32_t b = ((const Count *)count)->hash;
    return (a > b) - (a < b);
}

/* One look-up in progress. Hashes are spread evenly, so a hash's value says roughly where it lies,
 * and the hash found there says how far off that was. */
typedef struct Probe {
    const Page *page;
    int64_t at;
} Probe;

static void move(Probe *probe, int64_t distance, unsigned bits)
{
    int64_t size = (int64_t)probe->page->size;
    int64_t at =
        probe->at + ((distance * size + (G_GINT64_CONSTANT(1) << (31 - bits))) >> (32 - bits));
    at = MIN(at, size - 1);
    probe->at = MAX(at, 0);
    __builtin_prefetch(&probe->page->counts[probe->at]);
}

/* The count that has `hash`, if any does, or else one that has not. The page is not empty. */
static const Count *settle(const Probe *probe, uint32_t hash)
{
    const Page *page = probe->page;
    if (page->size >= WINDOW) {
        int64_t start = MIN(probe->at - WINDOW / 2, (int64_t)page->size - WINDOW);
        const Count *window = &page->counts[MAX(start, 0)];
        size_t below = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < WINDOW - 1; i++)
            below += window[i].hash < hash;
        if ((window[0].hash <= hash) & (hash <= window[WINDOW - 1].hash))
            return &window[below];
    }
    /* Rare, unless the hashes were chosen to crowd together. */
    const Count *found = bsearch(&hash, page->counts, page->size, sizeof(Count), compare_hash);
    return found ? found : page->counts;
}

/* A look-up is a chain of cache misses and of branches that cannot be predicted. Taking each step
 * for a block of tokens, without branches, lets the misses overlap. */
static bool get_block(const PageSlot *pages, unsigned bits, const uint32_t *hashes, size_t count,
                      Tally *tallies)
{
    Probe probes[BLOCK];
    for (size_t i = 0; i < count; i++) {
        probes[i] = (Probe){.page = pages[page_number(hashes[i], bits)]};
        if (!probes[i].page)
            return false;
        __builtin_prefetch(probes[i].page);
    }
    for (size_t i = 0; i < count; i++)
        move(&probes[i], hashes[i] & (UINT32_MAX >> bits), bits);
    for (int round = 0; round < (bits == 0 ? CORRECTIONS + 1 : CORRECTIONS); round++)
        for (size_t i = 0; i < count; i++)
            if (probes[i].page->size > 0)
                move(&probes[i], (int64_t)hashes[i] - probes[i].page->counts[probes[i].at].hash,
                     bits);
    for (size_t i = 0; i < count; i++) {
        if (probes[i].page->size == 0)
            continue;
        const Count *nearest = settle(&probes[i], hashes[i]);
        const Tally *either[] = {&tallies[i], &nearest->tally};
        tallies[i] = *either[nearest->hash == hashes[i]];
    }
    return true;
}

bool page_get(const PageSlot *pages, unsigned bits, const Tokens *tokens, Tally *tallies)
{
    for (size_t first = 0; first < tokens->count; first += BLOCK)
        if (!get_block(pages, bits, tokens->hashes + first, MIN(BLOCK, tokens->count - first),
                       tallies + first))
            return false;
    return true;
}

Page *page_merge(const Page *older, const Page *newer, bool keep_zeros)
{
    Page *merged = g_malloc(sizeof *merged + page_bytes(older) + page_bytes(newer));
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
    merged->size = size;
    return merged;
}
