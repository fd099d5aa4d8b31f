#include "filter/snapshot.h"

#include "store/pages.h"

#include <stdatomic.h>

enum {
    ALLOCATION_OVERHEAD = 32,
    RUN_MAX = 64, /* pages read with one query */
};

typedef struct PageSet {
    size_t count;
    atomic_size_t bytes;
    PageSlot pages[]; /* each is set once at most */
} PageSet;

struct Snapshot {
    ModelRow row;
    Page *recent; /* these two are NULL if the model does not exist */
    PageSet *set;
};

static PageSet *page_set_new(unsigned bits)
{
    size_t count = (size_t)1 << bits;
    size_t bytes = sizeof(PageSet) + count * sizeof(Page *);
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

Snapshot *snapshot_read(Db *db, const char *name, Snapshot *earlier)
{
    ModelRow row = model_row_find(db, name);
    bool same_model = earlier && earlier->row.id == row.id;
    if (same_model && earlier->row.revision == row.revision)
        return snapshot_ref(earlier);
    Snapshot *snapshot = g_atomic_rc_box_new0(Snapshot);
    snapshot->row = row;
    if (row.id == 0)
        return snapshot;
    snapshot->recent = pages_read_recent(db, &row);
    bool same_pages = same_model && earlier->row.generation == row.generation &&
                      earlier->row.page_bits == row.page_bits;
    snapshot->set =
        same_pages ? g_atomic_rc_box_acquire(earlier->set) : page_set_new(row.page_bits);
    return snapshot;
}

Snapshot *snapshot_ref(Snapshot *snapshot)
{
    return g_atomic_rc_box_acquire(snapshot);
}

static void snapshot_clear(void *data)
{
    Snapshot *snapshot = data;
    g_free(snapshot->recent);
    if (snapshot->set)
        g_atomic_rc_box_release_full(snapshot->set, page_set_clear);
}

void snapshot_unref(Snapshot *snapshot)
{
    g_atomic_rc_box_release_full(snapshot, snapshot_clear);
}

bool snapshot_exists(const Snapshot *snapshot)
{
    return snapshot->row.id != 0;
}

size_t snapshot_bytes(const Snapshot *snapshot)
{
    return sizeof *snapshot +
           (snapshot->set ? snapshot->set->bytes + page_footprint(snapshot->recent) : 0);
}

static View finish(const Snapshot *snapshot, const Tokens *tokens, Evidence *evidence)
{
    PageSlot recent = snapshot->recent;
    if (snapshot->recent && snapshot->recent->size > 0)
        page_get(&recent, 0, tokens, evidence->tallies);
    evidence->totals = snapshot->row.totals;
    return (View){(Method)snapshot->row.method, evidence};
}

static bool get_from_memory(const Snapshot *snapshot, const Tokens *tokens, Evidence *evidence)
{
    return !snapshot->set ||
           page_get(snapshot->set->pages, snapshot->row.page_bits, tokens, evidence->tallies);
}

bool snapshot_view(Snapshot *snapshot, const Tokens *tokens, View *view)
{
    g_autoptr(Evidence) evidence = evidence_new(tokens);
    if (!get_from_memory(snapshot, tokens, evidence))
        return false;
    *view = finish(snapshot, tokens, g_steal_pointer(&evidence));
    return true;
}

/* How many pages in a row, from that of token `first` on, are both needed and missing. */
static size_t missing_run(const Snapshot *snapshot, const Tokens *tokens, size_t first)
{
    size_t start = page_number(tokens->hashes[first], snapshot->row.page_bits);
    size_t count = 1;
    for (size_t i = first + 1; i < tokens->count && count < RUN_MAX; i++) {
        size_t number = page_number(tokens->hashes[i], snapshot->row.page_bits);
        if (number > start + count || snapshot->set->pages[number])
            break;
        count += number == start + count;
    }
    return count;
}

static void load(Snapshot *snapshot, Db *db, size_t first, size_t count)
{
    Page *pages[RUN_MAX];
    pages_read(db, &snapshot->row, first, count, pages);
    for (size_t i = 0; i < count; i++) {
        Page *missing = NULL;
        if (!db_has_failed(db) &&
            atomic_compare_exchange_strong(&snapshot->set->pages[first + i], &missing, pages[i]))
            snapshot->set->bytes += page_footprint(pages[i]) + ALLOCATION_OVERHEAD;
        else
            g_free(pages[i]);
    }
}

void snapshot_fetch_view(Snapshot *snapshot, Db *db, size_t max_bytes, const Tokens *tokens,
                         View *view)
{
    Evidence *evidence = evidence_new(tokens);
    for (size_t i = 0; snapshot->set && i < tokens->count && !db_has_failed(db);) {
        size_t number = page_number(tokens->hashes[i], snapshot->row.page_bits);
        if (snapshot->set->pages[number])
            i++;
        else if (snapshot_bytes(snapshot) < max_bytes)
            load(snapshot, db, number, missing_run(snapshot, tokens, i));
        else
            i = pages_search(db, &snapshot->row, missing_run(snapshot, tokens, i), tokens, i,
                             evidence->tallies);
    }
    get_from_memory(snapshot, tokens, evidence);
    *view = finish(snapshot, tokens, evidence);
}
