#include "filter/snapshot.h"

#include "store/pages.h"

#include <stdatomic.h>

enum {
    ALLOCATION_OVERHEAD = 32,
    RUN_MAX = 256, /* pages read with one query */
};

typedef struct PageSet {
    size_t count;
    atomic_size_t bytes;
    _Atomic(Page *) pages[]; /* each NULL until read, and then never changed */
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
           (snapshot->set ? snapshot->set->bytes + page_bytes(snapshot->recent) : 0);
}

/* Answers for the tokens from `first` on that lie in `page`. Returns the next token. */
static size_t answer(const Snapshot *snapshot, const Page *page, const Tokens *tokens, size_t first,
                     Tally *tallies)
{
    unsigned bits = snapshot->row.page_bits;
    size_t number = page_number(tokens->hashes[first], bits);
    size_t end = first + 1;
    while (end < tokens->count && page_number(tokens->hashes[end], bits) == number)
        end++;
    page_get(page, bits, tokens->hashes + first, end - first, tallies + first);
    return end;
}

static _Atomic(Page *) *slot_for(const Snapshot *snapshot, uint32_t hash)
{
    return &snapshot->set->pages[page_number(hash, snapshot->row.page_bits)];
}

static void finish(const Snapshot *snapshot, const Tokens *tokens, Evidence *evidence, View *view)
{
    if (snapshot->recent)
        page_get(snapshot->recent, 0, tokens->hashes, tokens->count, evidence->tallies);
    evidence->totals = snapshot->row.totals;
    evidence->calibration = snapshot->row.calibration;
    *view = (View){(Method)snapshot->row.method, evidence};
}

bool snapshot_view(Snapshot *snapshot, const Tokens *tokens, View *view)
{
    g_autoptr(Evidence) evidence = evidence_new(tokens);
    for (size_t i = 0; snapshot->set && i < tokens->count;) {
        const Page *page = *slot_for(snapshot, tokens->hashes[i]);
        if (!page)
            return false;
        i = answer(snapshot, page, tokens, i, evidence->tallies);
    }
    finish(snapshot, tokens, g_steal_pointer(&evidence), view);
    return true;
}

/* How many pages in a row, from that of token `first` on, are both needed and missing. */
static size_t missing_run(const Snapshot *snapshot, const Tokens *tokens, size_t first)
{
    const _Atomic(Page *) *start = slot_for(snapshot, tokens->hashes[first]);
    size_t count = 1;
    for (size_t i = first + 1; i < tokens->count && count < RUN_MAX; i++) {
        const _Atomic(Page *) *slot = slot_for(snapshot, tokens->hashes[i]);
        if (slot > start + count || *slot)
            break;
        count += slot == start + count;
    }
    return count;
}

static void keep(Snapshot *snapshot, size_t number, Page *page, size_t max_bytes)
{
    Page *missing = NULL;
    if (snapshot_bytes(snapshot) < max_bytes &&
        atomic_compare_exchange_strong(&snapshot->set->pages[number], &missing, page))
        snapshot->set->bytes += page_bytes(page) + ALLOCATION_OVERHEAD;
    else
        g_free(page);
}

void snapshot_fetch_view(Snapshot *snapshot, Db *db, size_t max_bytes, const Tokens *tokens,
                         View *view)
{
    Evidence *evidence = evidence_new(tokens);
    for (size_t i = 0; snapshot->set && i < tokens->count;) {
        const Page *page = *slot_for(snapshot, tokens->hashes[i]);
        if (page) {
            i = answer(snapshot, page, tokens, i, evidence->tallies);
            continue;
        }
        Page *pages[RUN_MAX];
        size_t first = page_number(tokens->hashes[i], snapshot->row.page_bits);
        size_t count = missing_run(snapshot, tokens, i);
        pages_read(db, &snapshot->row, first, count, pages);
        for (size_t k = 0; k < count; k++) {
            i = answer(snapshot, pages[k], tokens, i, evidence->tallies);
            keep(snapshot, first + k, pages[k], db_has_failed(db) ? 0 : max_bytes);
        }
    }
    finish(snapshot, tokens, evidence, view);
}
