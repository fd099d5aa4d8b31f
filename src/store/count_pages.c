#include "store/count_pages.h"

#include "store/sql.h"

#include <math.h>
#include <string.h>

enum {
    /* The most counts that a page has on average. Several then fit in one of SQLite's. */
    PAGE_COUNTS = 256,
    /* A report rewrites the recent counts, and a fold rewrites all N. The sum of both costs is
     * least when the recent ones are folded at about this many times the square root of N. */
    FOLD_FACTOR = 48,
};

/* A row's id is its model's, then a slot: 0 for the recent counts, and the pages from 1 on. */
static int64_t slot_id(const ModelRow *row, size_t slot)
{
    return (row->id << (PAGE_BITS_MAX + 1)) + (int64_t)slot;
}

/* The next row of a range, which must be the one in `slot`. It lasts until the next call. */
static const void *next_slot(Db *db, sqlite3_stmt *query, const ModelRow *row, size_t slot,
                             size_t *size)
{
    if (sql_row(db, query) && sqlite3_column_int64(query, 0) == slot_id(row, slot)) {
        const void *counts = sqlite3_column_blob(query, 1);
        size_t bytes = (size_t)sqlite3_column_bytes(query, 1);
        *size = bytes / sizeof(Count);
        if (bytes % sizeof(Count) == 0)
            return counts;
    }
    db_found_damage(db, "a page of word counts");
    *size = 0;
    return NULL;
}

static sqlite3_stmt *query_slots(Db *db, const ModelRow *row, size_t first, size_t count)
{
    return sql_query(db, SQL_PAGES_READ, SQL_INT(slot_id(row, first)),
                     SQL_INT(slot_id(row, first + count - 1)));
}

static void read_slots(Db *db, const ModelRow *row, size_t first, size_t count, CountArray **pages)
{
    sqlite3_stmt *query = query_slots(db, row, first, count);
    for (size_t i = 0; i < count; i++) {
        size_t size;
        const void *counts = next_slot(db, query, row, first + i, &size);
        pages[i] = count_array_new_indexed(counts, size, first == 0 ? 0 : row->page_bits);
    }
}

CountArray *count_pages_read_recent(Db *db, const ModelRow *row)
{
    CountArray *recent = NULL;
    read_slots(db, row, 0, 1, &recent);
    return recent;
}

void count_pages_read(Db *db, const ModelRow *row, size_t first, size_t count, CountArray **pages)
{
    read_slots(db, row, first + 1, count, pages);
}

size_t count_pages_search(Db *db, const ModelRow *row, size_t count, const Tokens *tokens,
                          size_t token, Tally *tallies)
{
    size_t first = page_number(tokens->hashes[token], row->page_bits);
    sqlite3_stmt *query = query_slots(db, row, first + 1, count);
    for (size_t number = first; number < first + count; number++) {
        size_t size;
        const void *counts = next_slot(db, query, row, number + 1, &size);
        for (;
             token < tokens->count && page_number(tokens->hashes[token], row->page_bits) == number;
             token++)
            count_array_search(counts, size, tokens->hashes[token], &tallies[token]);
    }
    return token;
}

static CountArray *read_folded(Db *db, const ModelRow *row, const CountArray *recent)
{
    size_t pages = (size_t)1 << row->page_bits;
    size_t room = 0;
    g_autoptr(CountArray) all = count_array_new(NULL, 0);
    sqlite3_stmt *query = query_slots(db, row, 1, pages);
    for (size_t slot = 1; slot <= pages; slot++) {
        size_t size;
        const void *counts = next_slot(db, query, row, slot, &size);
        if (all->size + size > room) {
            room = 2 * (all->size + size);
            all = g_realloc(all, sizeof *all + room * sizeof(Count));
        }
        if (size > 0)
            memcpy(all->counts + all->size, counts, size * sizeof(Count));
        all->size += size;
    }
    return count_array_merge(all, recent, false);
}

CountArray *count_pages_read_all(Db *db, const ModelRow *row)
{
    g_autoptr(CountArray) recent = count_pages_read_recent(db, row);
    return read_folded(db, row, recent);
}

static void save_slot(Db *db, const ModelRow *row, size_t slot, const Count *counts, size_t size)
{
    sql_run(db, SQL_PAGE_SAVE, SQL_INT(slot_id(row, slot)), SQL_BLOB(counts, size * sizeof(Count)));
}

void count_pages_update(Db *db, ModelRow *row, const CountArray *changed)
{
    g_autoptr(CountArray) older = count_pages_read_recent(db, row);
    g_autoptr(CountArray) recent = count_array_merge(older, changed, true);
    if ((double)recent->size < FOLD_FACTOR * sqrt((double)row->totals.vocabulary)) {
        save_slot(db, row, 0, recent->counts, recent->size);
        return;
    }
    g_autoptr(CountArray) all = read_folded(db, row, recent);
    count_pages_replace(db, row, all);
}

void count_pages_replace(Db *db, ModelRow *row, const CountArray *all)
{
    count_pages_delete(db, row);
    row->generation++;
    row->page_bits = 0;
    while (all->size >> row->page_bits > PAGE_COUNTS && row->page_bits < PAGE_BITS_MAX)
        row->page_bits++;
    save_slot(db, row, 0, all->counts, 0);
    for (size_t number = 0, end = 0; number < (size_t)1 << row->page_bits; number++) {
        size_t start = end;
        while (end < all->size && page_number(all->counts[end].hash, row->page_bits) == number)
            end++;
        save_slot(db, row, number + 1, all->counts + start, end - start);
    }
}

void count_pages_delete(Db *db, const ModelRow *row)
{
    sql_run(db, SQL_PAGES_DELETE, SQL_INT(slot_id(row, 0)),
            SQL_INT(slot_id(row, (size_t)1 << PAGE_BITS_MAX)));
}
