/* Looking counts up in pages and merging and packing them, against a plain search. */
#include "store/counts/count_index.h"
#include "store/counts/packed_counts.h"

#include <string.h>

static int compare_hashes(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a;
    uint32_t y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* Up to `size` distinct hashes in order. A narrow `mask` crowds them, as a sender could. */
static GArray *random_hashes(GRand *chance, guint size, uint32_t mask)
{
    GArray *hashes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < size; i++) {
        uint32_t hash = g_rand_int(chance) & mask;
        hash = i % 3 == 0 ? ~hash : hash;
        g_array_append_val(hashes, hash);
    }
    g_array_sort(hashes, compare_hashes);
    uint32_t *all = (uint32_t *)hashes->data;
    guint kept = 0;
    for (guint i = 0; i < size; i++)
        if (kept == 0 || all[i] != all[kept - 1])
            all[kept++] = all[i];
    return g_array_set_size(hashes, kept);
}

/* Holds about half of `hashes`. A quarter of its tallies are zero. */
static CountArray *random_page(GRand *chance, const GArray *hashes)
{
    g_autofree Count *counts = g_new(Count, hashes->len + 1);
    size_t size = 0;
    for (guint i = 0; i < hashes->len; i++) {
        Tally tally = {{g_rand_boolean(chance), g_rand_boolean(chance) * g_rand_int(chance)}};
        if (g_rand_boolean(chance))
            counts[size++] = (Count){g_array_index(hashes, uint32_t, i), tally};
    }
    return count_array_new(counts, size);
}

static const Count *search(const CountArray *page, uint32_t hash)
{
    return bsearch(&hash, page->counts, page->size, sizeof(Count), compare_hashes);
}

/* Splits the counts and the hashes by their top `bits`, and gives each part an index. */
static void check_look_up(GRand *chance, const GArray *hashes, unsigned bits)
{
    const Tally untouched = {{7, 7}};
    const uint32_t *wanted = (const uint32_t *)hashes->data;
    g_autoptr(CountArray) all = random_page(chance, hashes);
    g_autofree Tally *tallies = g_new(Tally, hashes->len);
    for (size_t first = 0, end = 0, last = 0; first < hashes->len; first = end) {
        size_t number = page_number(wanted[first], bits);
        size_t start = last;
        while (end < hashes->len && page_number(wanted[end], bits) == number)
            tallies[end++] = untouched;
        while (last < all->size && page_number(all->counts[last].hash, bits) == number)
            last++;
        g_autoptr(CountArray) part = count_array_new(all->counts + start, last - start);
        g_autoptr(CountIndex) index = count_index_new(part, bits);
        count_index_get(index, wanted + first, end - first, tallies + first);
    }
    for (guint i = 0; i < hashes->len; i++) {
        const Count *count = search(all, wanted[i]);
        g_assert_cmpmem(&tallies[i], sizeof(Tally), count ? &count->tally : &untouched,
                        sizeof(Tally));
    }
}

static void test_look_up(void)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    const guint sizes[] = {1, 2, 15, 17, 64, 65, 600, 40000};
    const uint32_t masks[] = {UINT32_MAX, 0xfffff, 0xff000000, 0x3f, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) * G_N_ELEMENTS(masks); i++) {
        g_autoptr(GArray) hashes =
            random_hashes(chance, sizes[i / G_N_ELEMENTS(masks)], masks[i % G_N_ELEMENTS(masks)]);
        for (unsigned bits = 0; bits <= 12; bits += 3)
            check_look_up(chance, hashes, bits);
    }
}

static void test_merge(void)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (guint round = 0; round < 400; round++) {
        bool keeps_zeros = round % 2;
        g_autoptr(GArray) hashes = random_hashes(chance, round / 4, UINT32_MAX);
        g_autoptr(CountArray) older = random_page(chance, hashes);
        g_autoptr(CountArray) newer = random_page(chance, hashes);
        g_autoptr(CountArray) merged = count_array_merge(older, newer, keeps_zeros);
        size_t size = 0;
        for (guint i = 0; i < hashes->len; i++) {
            uint32_t hash = g_array_index(hashes, uint32_t, i);
            const Count *count = search(search(newer, hash) ? newer : older, hash);
            if (!count || (!keeps_zeros && tally_is_zero(count->tally)))
                continue;
            g_assert_cmpuint(size, <, merged->size);
            g_assert_cmpmem(&merged->counts[size], sizeof(Count), count, sizeof(Count));
            size++;
        }
        g_assert_cmpuint(merged->size, ==, size);
    }
}

static void test_packing_loses_nothing(void)
{
    static const uint32_t edges[] = {0, 0, 0, 1, 32767, 32768, UINT32_MAX};
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    for (guint size = 1; size < 200; size++) {
        g_autoptr(GArray) hashes = random_hashes(chance, size, UINT32_MAX);
        g_autoptr(CountArray) page = random_page(chance, hashes);
        for (size_t i = 0; i < page->size * LABEL_COUNT; i++)
            page->counts[i / LABEL_COUNT].tally.of[i % LABEL_COUNT] =
                edges[g_rand_int_range(chance, 0, G_N_ELEMENTS(edges))];
        g_autofree Count *buffer = g_new(Count, 2 * size);
        g_autofree Count *unpacked = g_new(Count, size);
        PackedCounts packed = packed_counts_of(page->counts, page->size, buffer);
        packed_counts_unpack(&packed, unpacked);
        g_assert_cmpmem(unpacked, packed_counts_size(&packed) * sizeof(Count), page->counts,
                        count_array_bytes(page));
        for (guint i = 0; i < hashes->len; i++) {
            const Tally untouched = {{5, 5}};
            const Count *count = search(page, g_array_index(hashes, uint32_t, i));
            Tally found = untouched;
            packed_counts_search(&packed, g_array_index(hashes, uint32_t, i), &found);
            g_assert_cmpmem(&found, sizeof found, count ? &count->tally : &untouched, sizeof found);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pages/look-up", test_look_up);
    g_test_add_func("/pages/merge", test_merge);
    g_test_add_func("/pages/packing", test_packing_loses_nothing);
    return g_test_run();
}
