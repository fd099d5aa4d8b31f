#include "store/counts/count_pages.h"

#include "store/counts/packed_counts.h"
#include "store/sql.h"

#include <math.h>

enum {
    /* The most counts that a page has on average. Several pages then fit in one 4 KB block of the
     * file. */
    PAGE_COUNTS = 256,
    /* Folding the patches into the pages rewrites all N counts of a model. Keeping the patches has
     * a cost too, because the cache reads them again after each commit. The two balance when the
     * patches hold this many times the square root of N. */
    FOLD_FACTOR = 128,
    /* When a model has this many patches, the newest are merged. The merge takes in each older
     * patch that is less than MERGE_RATIO times its size, so a count is seldom written more than
     * three times. */
    PATCHES_MAX = 12,
    MERGE_RATIO = 2,
    /* Stepping over this many pages costs less than a new query. */
    GAP_MAX = 4,
    FIRST_PATCH_SLOT = (1 << PAGE_BITS_MAX) + 1,
};

/* The id of a row in `pages` is the model's id followed by the bits of a slot number. Pages have
 * the slots from 1 on. Patches, oldest first, have those from FIRST_PATCH_SLOT on. */
static int64_t slot_id(const ModelRow *row, size_t slot)
{
    return (row->id << (PAGE_BITS_MAX + 1)) + (int64_t)slot;
}

/* The next row of a range, which must be the one in `slot`. It lasts until the next call. */
static PackedCounts next_slot(Db *db, sqlite3_stmt *query, const ModelRow *row, size_t slot)
{
    if (sql_row(db, query) && sqlite3_column_int64(query, 0) == slot_id(row, slot)) {
        const void *full = sqlite3_column_blob(query, 1);
        const void *small = sqlite3_column_blob(query, 2);
        size_t full_bytes = (size_t)sqlite3_column_bytes(query, 1);
        size_t small_bytes = (size_t)sqlite3_column_bytes(query, 2);
        if (full_bytes % sizeof(Count) == 0 && small_bytes % SMALL_COUNT_BYTES == 0)
            return (PackedCounts){full, full_bytes / sizeof(Count), small,
                                  small_bytes / SMALL_COUNT_BYTES};
    }
    db_found_damage(db, "a page of word counts");
    return (PackedCounts){0};
}

static CountArray *unpack(PackedCounts packed)
{
    CountArray *array = g_malloc(sizeof *array + packed_counts_size(&packed) * sizeof(Count));
    *array = (CountArray){.size = packed_counts_size(&packed)};
    packed_counts_unpack(&packed, array->counts);
    return array;
}

static sqlite3_stmt *query_slots(Db *db, const ModelRow *row, size_t first, size_t count)
{
    return sql_query(db, SQL_PAGES_READ, SQL_INT(slot_id(row, first)),
                     SQL_INT(slot_id(row, first + count - 1)));
}

/* Sets how many counts each patch has, and returns the number of patches. */
static size_t measure_patches(Db *db, const ModelRow *row, size_t sizes[PATCHES_MAX])
{
    sqlite3_stmt *query = sql_query(db, SQL_PAGES_SIZES, SQL_INT(slot_id(row, FIRST_PATCH_SLOT)),
                                    SQL_INT(slot_id(row, FIRST_PATCH_SLOT + PATCHES_MAX - 1)));
    size_t count = 0;
    while (sql_row(db, query))
        sizes[count++] = (size_t)sqlite3_column_int64(query, 0) / sizeof(Count);
    return count;
}

/* Merges the patches from number `first` up to `end` under `newest`, which it takes. Going from the
 * newest to the oldest leaves the largest for last. */
static CountArray *merge_patches(Db *db, const ModelRow *row, size_t first, size_t end,
                                 CountArray *newest)
{
    for (size_t slot = FIRST_PATCH_SLOT + end; slot-- > FIRST_PATCH_SLOT + first;) {
        g_autoptr(CountArray) older =
            unpack(next_slot(db, query_slots(db, row, slot, 1), row, slot));
        g_autoptr(CountArray) newer = newest;
        newest = count_array_merge(older, newer, true);
    }
    return newest;
}

CountArray *count_pages_read_patches(Db *db, const ModelRow *row)
{
    size_t sizes[PATCHES_MAX];
    return merge_patches(db, row, 0, measure_patches(db, row, sizes), count_array_new(NULL, 0));
}

CountArray *count_pages_read(Db *db, const ModelRow *row, size_t first, size_t count)
{
    size_t room = 0;
    CountArray *all = count_array_new(NULL, 0);
    sqlite3_stmt *query = query_slots(db, row, first + 1, count);
    for (size_t number = first; number < first + count; number++) {
        PackedCounts page = next_slot(db, query, row, number + 1);
        size_t size = packed_counts_size(&page);
        if (all->size + size > room) {
            room = 2 * (all->size + size);
            all = g_realloc(all, sizeof *all + room * sizeof(Count));
        }
        packed_counts_unpack(&page, all->counts + all->size);
        all->size += size;
    }
    return all;
}

void count_pages_search(Db *db, const ModelRow *row, const uint32_t *hashes, size_t count,
                        Tally *tallies)
{
    sqlite3_stmt *query = NULL;
    PackedCounts page = {0};
    size_t next = 0; /* the page that `query` gives next */
    for (size_t i = 0; i < count; i++) {
        size_t number = page_number(hashes[i], row->page_bits);
        if (!query || number > next + GAP_MAX) {
            next = number;
            query = query_slots(db, row, next + 1, ((size_t)1 << row->page_bits) - next);
        }
        while (next <= number)
            page = next_slot(db, query, row, ++next);
        packed_counts_search(&page, hashes[i], &tallies[i]);
    }
}

static CountArray *read_folded(Db *db, const ModelRow *row, const CountArray *patches)
{
    g_autoptr(CountArray) all = count_pages_read(db, row, 0, (size_t)1 << row->page_bits);
    return count_array_merge(all, patches, false);
}

CountArray *count_pages_read_all(Db *db, const ModelRow *row)
{
    g_autoptr(CountArray) patches = count_pages_read_patches(db, row);
    return read_folded(db, row, patches);
}

static void save_slot(Db *db, const ModelRow *row, size_t slot, const Count *counts, size_t size)
{
    g_autofree Count *buffer = g_new(Count, 2 * size + 1);
    PackedCounts packed = packed_counts_of(counts, size, buffer);
    sql_run(db, SQL_PAGE_SAVE, SQL_INT(slot_id(row, slot)),
            SQL_BLOB(packed.full, packed.full_size * sizeof(Count)),
            SQL_BLOB(packed.small, packed.small_size * SMALL_COUNT_BYTES));
}

static void delete_slots_from(Db *db, const ModelRow *row, size_t first)
{
    sql_run(db, SQL_PAGES_DELETE, SQL_INT(slot_id(row, first)),
            SQL_INT(slot_id(row, FIRST_PATCH_SLOT + PATCHES_MAX)));
}

/* How many of the oldest patches stay as they are when one of `size` counts is added. */
static size_t patches_to_keep(const size_t *sizes, size_t count, size_t size)
{
    if (count < PATCHES_MAX)
        return count;
    do
        size += sizes[--count];
    while (count > 0 && sizes[count - 1] < MERGE_RATIO * size);
    return count;
}

void count_pages_update(Db *db, ModelRow *row, const CountArray *changed)
{
    size_t sizes[PATCHES_MAX];
    size_t count = measure_patches(db, row, sizes);
    size_t total = changed->size;
    for (size_t i = 0; i < count; i++)
        total += sizes[i];
    double vocabulary = (double)row->totals.vocabulary;
    bool folds = (double)total >= MIN(FOLD_FACTOR * sqrt(vocabulary), vocabulary);
    size_t kept = folds ? 0 : patches_to_keep(sizes, count, changed->size);
    g_autoptr(CountArray) patch =
        merge_patches(db, row, kept, count, count_array_new(changed->counts, changed->size));
    if (folds) {
        g_autoptr(CountArray) all = read_folded(db, row, patch);
        count_pages_replace(db, row, all);
        return;
    }
    delete_slots_from(db, row, FIRST_PATCH_SLOT + kept);
    save_slot(db, row, FIRST_PATCH_SLOT + kept, patch->counts, patch->size);
}

void count_pages_replace(Db *db, ModelRow *row, const CountArray *all)
{
    count_pages_delete(db, row);
    row->generation++;
    row->page_bits = 0;
    while (all->size >> row->page_bits > PAGE_COUNTS && row->page_bits < PAGE_BITS_MAX)
        row->page_bits++;
    for (size_t number = 0, end = 0; number < (size_t)1 << row->page_bits; number++) {
        size_t start = end;
        while (end < all->size && page_number(all->counts[end].hash, row->page_bits) == number)
            end++;
        save_slot(db, row, number + 1, all->counts + start, end - start);
    }
}

void count_pages_delete(Db *db, const ModelRow *row)
{
    delete_slots_from(db, row, 1);
}
