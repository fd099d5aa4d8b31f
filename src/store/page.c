#include "store/page.h"

#include <string.h>

enum { WALK_MAX = 8 };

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

/* Hashes are spread evenly, so a hash's value says where it lies. One correction lands within a few
 * places. Bisection is for hashes that were chosen to crowd together. */
static const Count *find(const Page *page, unsigned bits, uint32_t hash)
{
    const Count *counts = page->counts;
    int64_t size = (int64_t)page->size;
    int64_t place = (uint32_t)(hash << bits);
    int64_t at = (place * size) >> 32;
    at += ((place - (uint32_t)(counts[at].hash << bits)) * size) >> 32;
    at = CLAMP(at, 0, size - 1);
    int64_t step = counts[at].hash < hash ? 1 : -1;
    for (int walked = 0; walked < WALK_MAX; walked++, at += step) {
        if (at < 0 || at == size)
            return NULL;
        int64_t ahead = ((int64_t)hash - counts[at].hash) * step;
        if (ahead <= 0)
            return ahead == 0 ? &counts[at] : NULL;
    }
    return bsearch(&hash, counts, page->size, sizeof *counts, compare_hash);
}

void page_get(const Page *page, unsigned bits, const uint32_t *hashes, size_t count, Tally *tallies)
{
    for (size_t i = 0; i < count && page->size > 0; i++) {
        const Count *found = find(page, bits, hashes[i]);
        if (found)
            tallies[i] = found->tally;
    }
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
