#include "model/cached_model.h"

#include "store/counts/count_index.h"
#include "store/counts/count_pages.h"

#include <stdatomic.h>

enum {
    /* Pages are cached in segments of 1 << this many. That is all of most users' models, and takes
     * about a millisecond to read. */
    SEGMENT_PAGE_BITS = 9,
    USUAL_COUNT_BYTES = 6,
};

typedef struct Segments {
    unsigned bits; /* there are 1 << bits, and they split the range of hashes evenly */
    atomic_size_t bytes;
    _Atomic(CountIndex *) indexes[]; /* each is NULL until it is read, and is set once at most */
} Segments;

struct CachedModel {
    ModelRow row;
    CountIndex *patches; /* these two are NULL if the model does not exist */
    Segments *segments;
};

static Segments *segments_new(unsigned page_bits)
{
    unsigned bits = page_bits - MIN(page_bits, SEGMENT_PAGE_BITS);
    size_t bytes = sizeof(Segments) + (sizeof(CountIndex *) << bits);
    Segments *segments = g_atomic_rc_box_alloc0(bytes);
    segments->bits = bits;
    segments->bytes = bytes;
    return segments;
}

static void segments_clear(void *data)
{
    Segments *segments = data;
    for (size_t i = 0; i < (size_t)1 << segments->bits; i++)
        g_free(segments->indexes[i]);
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
    g_autoptr(CountArray) patches = count_pages_read_patches(db, &row);
    cached->patches = count_index_new(patches, 0);
    bool same_pages = same_model && earlier->row.generation == row.generation &&
                      earlier->row.page_bits == row.page_bits;
    cached->segments =
        same_pages ? g_atomic_rc_box_acquire(earlier->segments) : segments_new(row.page_bits);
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
    if (cached->segments)
        g_atomic_rc_box_release_full(cached->segments, segments_clear);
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
           (cached->segments ? cached->segments->bytes + count_index_bytes(cached->patches) : 0);
}

static bool has_room(const CachedModel *cached, size_t max_bytes)
{
    size_t counts = (size_t)cached->row.totals.vocabulary >> cached->segments->bits;
    return cached_model_bytes(cached) + counts * USUAL_COUNT_BYTES < max_bytes;
}

static void read_segment(CachedModel *cached, Db *db, size_t number)
{
    Segments *segments = cached->segments;
    size_t pages = (size_t)1 << (cached->row.page_bits - segments->bits);
    g_autoptr(CountArray) counts = count_pages_read(db, &cached->row, number * pages, pages);
    g_autoptr(CountIndex) index = count_index_new(counts, segments->bits);
    CountIndex *missing = NULL;
    if (!db_has_failed(db) &&
        atomic_compare_exchange_strong(&segments->indexes[number], &missing, index))
        segments->bytes += count_index_bytes(g_steal_pointer(&index));
}

/* The first token from `first` on that lies after the segment `number`. */
static size_t segment_end(const Segments *segments, const Tokens *tokens, size_t first,
                          size_t number)
{
    while (first < tokens->count && page_number(tokens->hashes[first], segments->bits) == number)
        first++;
    return first;
}

ModelCounts *cached_model_look_up(CachedModel *cached, Db *db, size_t max_bytes,
                                  const Tokens *tokens)
{
    g_autoptr(ModelCounts) counts = model_counts_new((Method)cached->row.method, tokens);
    Segments *segments = cached->segments;
    for (size_t first = 0, end; segments && first < tokens->count; first = end) {
        size_t number = page_number(tokens->hashes[first], segments->bits);
        end = segment_end(segments, tokens, first, number);
        if (!segments->indexes[number] && has_room(cached, max_bytes)) {
            read_segment(cached, db, number);
            max_bytes = 0; /* one message waits for at most one segment to be read */
        }
        const CountIndex *index = segments->indexes[number];
        if (index)
            count_index_get(index, tokens->hashes + first, end - first, counts->tallies + first);
        else if (db)
            count_pages_search(db, &cached->row, tokens->hashes + first, end - first,
                               counts->tallies + first);
        else
            return NULL;
    }
    if (cached->patches)
        count_index_get(cached->patches, tokens->hashes, tokens->count, counts->tallies);
    counts->totals = cached->row.totals;
    counts->shift = cached->row.shift;
    counts->has_facts = cached->row.facts > 0;
    return g_steal_pointer(&counts);
}
