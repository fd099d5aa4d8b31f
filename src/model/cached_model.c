#include "model/cached_model.h"

#include "store/count_pages.h"

#include <stdatomic.h>

enum {
    ALLOCATION_OVERHEAD = 32,
    RUN_MAX = 64, /* pages read with one query */
};

typedef struct PageSet {
    size_t count;
    atomic_size_t bytes;
    CountArraySlot pages[]; /* each is set once at most */
} PageSet;

struct CachedModel {
    ModelRow row;
    CountArray *patches; /* these two are NULL if the model does not exist */
    PageSet *set;
};

static PageSet *page_set_new(unsigned bits)
{
    size_t count = (size_t)1 << bits;
    size_t bytes = sizeof(PageSet) + count * sizeof(CountArray *);
    PageSet *set = g_atomic_rc_box_alloc0(bytes);
    set->count = count;
    set->bytes = bytes;
    return set;
}

static void page_set_clear(void *data)
{
    PageSet *set = data;
    for (size_t i = 0; i < set->count; i++)
        g_free(set->pages[i]);
}

CachedModel *cached_model_read(Db *db, const char *name, CachedModel *earlier)
{
    ModelRow row = model_row_find(db, name);
    bool same_model = earlier && earlier->row.id == row.id;
    if (same_model && earlier->row.revision == row.revision)
        return cached_model_ref(earlier);
    CachedModel *cached = g_atomic_rc_box_new0(CachedModel);
    cached->row = row;
    if (row.id == 0)
        return cached;
    cached->patches = count_pages_read_patches(db, &row);
    bool same_pages = same_model && earlier->row.generation == row.generation &&
                      earlier->row.page_bits == row.page_bits;
    cached->set = same_pages ? g_atomic_rc_box_acquire(earlier->set) : page_set_new(row.page_bits);
    return cached;
}

CachedModel *cached_model_ref(CachedModel *cached)
{
    return g_atomic_rc_box_acquire(cached);
}

static void cached_model_clear(void *data)
{
    CachedModel *cached = data;
    g_free(cached->patches);
    if (cached->set)
        g_atomic_rc_box_release_full(cached->set, page_set_clear);
}

void cached_model_unref(CachedModel *cached)
{
    g_atomic_rc_box_release_full(cached, cached_model_clear);
}

bool cached_model_exists(const CachedModel *cached)
{
    return cached->row.id != 0;
}

size_t cached_model_bytes(const CachedModel *cached)
{
    return sizeof *cached +
           (cached->set ? cached->set->bytes + count_array_footprint(cached->patches) : 0);
}

static ModelCounts *finish(const CachedModel *cached, const Tokens *tokens, ModelCounts *counts)
{
    CountArraySlot patches = cached->patches;
    if (cached->patches && cached->patches->size > 0)
        count_array_get(&patches, 0, tokens, counts->tallies);
    counts->totals = cached->row.totals;
    counts->shift = cached->row.shift;
    counts->has_facts = cached->row.facts > 0;
    return counts;
}

static bool get_from_memory(const CachedModel *cached, const Tokens *tokens, ModelCounts *counts)
{
    return !cached->set ||
           count_array_get(cached->set->pages, cached->row.page_bits, tokens, counts->tallies);
}

ModelCounts *cached_model_look_up(CachedModel *cached, const Tokens *tokens)
{
    g_autoptr(ModelCounts) counts = model_counts_new((Method)cached->row.method, tokens);
    if (!get_from_memory(cached, tokens, counts))
        return NULL;
    return finish(cached, tokens, g_steal_pointer(&counts));
}

/* How many pages in a row, from that of token `first` on, are both needed and missing. */
static size_t missing_run(const CachedModel *cached, const Tokens *tokens, size_t first)
{
    size_t start = page_number(tokens->hashes[first], cached->row.page_bits);
    size_t count = 1;
    for (size_t i = first + 1; i < tokens->count && count < RUN_MAX; i++) {
        size_t number = page_number(tokens->hashes[i], cached->row.page_bits);
        if (number > start + count || cached->set->pages[number])
            break;
        count += number == start + count;
    }
    return count;
}

static void load(CachedModel *cached, Db *db, size_t first, size_t count)
{
    CountArray *pages[RUN_MAX];
    count_pages_read(db, &cached->row, first, count, pages);
    for (size_t i = 0; i < count; i++) {
        CountArray *missing = NULL;
        if (!db_has_failed(db) &&
            atomic_compare_exchange_strong(&cached->set->pages[first + i], &missing, pages[i]))
            cached->set->bytes += count_array_footprint(pages[i]) + ALLOCATION_OVERHEAD;
        else
            g_free(pages[i]);
    }
}

ModelCounts *cached_model_fetch(CachedModel *cached, Db *db, size_t max_bytes, const Tokens *tokens)
{
    ModelCounts *counts = model_counts_new((Method)cached->row.method, tokens);
    for (size_t i = 0; cached->set && i < tokens->count && !db_has_failed(db);) {
        size_t number = page_number(tokens->hashes[i], cached->row.page_bits);
        if (cached->set->pages[number])
            i++;
        else if (cached_model_bytes(cached) < max_bytes)
            load(cached, db, number, missing_run(cached, tokens, i));
        else
            i = count_pages_search(db, &cached->row, missing_run(cached, tokens, i), tokens, i,
                                   counts->tallies);
    }
    get_from_memory(cached, tokens, counts);
    return finish(cached, tokens, counts);
}
