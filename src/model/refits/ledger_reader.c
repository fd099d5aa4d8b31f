#include "model/refits/ledger_reader.h"

#include "base/error.h"
#include "base/locking.h"
#include "model/model_parts.h"
#include "store/ledger.h"

enum {
    /* An open transaction holds back the write-ahead log, so a long refit uses many short ones. */
    LOADS_PER_TRANSACTION = 256,
    KEPT_BYTES_MAX = 16 * 1024 * 1024,
    STRIDE = 64, /* reports that are read ahead at a time; fewer are not worth a thread */
};

typedef struct Loaded {
    Tokens *tokens; /* NULL if the report has left the ledger */
    ModelCounts *site;
} Loaded;

struct LedgerReader {
    Models *models;
    const char *model;
    const GArray *reports;
    const atomic_bool *is_interrupted;
    GThread *thread;
    Loaded *kept;
    Loaded lent; /* the last that was loaded and is not kept */

    /* The thread's while it reads ahead. */
    Db *db;
    unsigned loads;
    GError *error;

    GMutex mutex; /* guards the rest */
    GCond has_read;
    size_t kept_count;
    bool is_reading_ahead;
};

static void loaded_clear(Loaded *loaded)
{
    g_clear_pointer(&loaded->tokens, g_free);
    g_clear_pointer(&loaded->site, g_free);
}

static void end_transaction(LedgerReader *reader)
{
    if (reader->db)
        store_end(reader->models->store, g_steal_pointer(&reader->db),
                  reader->error ? NULL : &reader->error);
}

static Loaded read_report(LedgerReader *reader, const Report *report)
{
    if (++reader->loads % LOADS_PER_TRANSACTION == 0)
        end_transaction(reader);
    if (!reader->error && *reader->is_interrupted)
        fail(&reader->error, EX_TEMPFAIL, "the daemon is stopping");
    if (!reader->error && !reader->db)
        reader->db = store_read(reader->models->store, &reader->error);
    Loaded loaded = {.tokens = reader->error ? NULL : ledger_find_tokens(reader->db, report)};
    if (loaded.tokens && !is_site_model(reader->model) &&
        !(loaded.site =
              cache_look_up(reader->models->cache, SITE_MODEL, loaded.tokens, &reader->error)))
        loaded_clear(&loaded);
    return loaded;
}

static void publish(LedgerReader *reader, size_t count, bool is_reading_ahead)
{
    HOLD(&reader->mutex);
    reader->kept_count = count;
    reader->is_reading_ahead = is_reading_ahead;
    g_cond_signal(&reader->has_read);
}

static void *read_ahead(void *data)
{
    LedgerReader *reader = data;
    size_t count = 0;
    for (size_t bytes = 0; count < reader->reports->len && bytes < KEPT_BYTES_MAX;) {
        Loaded loaded = read_report(reader, &g_array_index(reader->reports, Report, count));
        size_t tokens = loaded.tokens ? loaded.tokens->count : 0;
        bytes += tokens * TOKEN_PACKED_SIZE;
        if (loaded.site)
            bytes += sizeof *loaded.site + tokens * sizeof(Tally);
        reader->kept[count] = loaded;
        if (++count % STRIDE == 0)
            publish(reader, count, true);
    }
    end_transaction(reader);
    publish(reader, count, false);
    return NULL;
}

LedgerReader *ledger_reader_new(Models *models, const char *model, const GArray *reports,
                                const atomic_bool *is_interrupted)
{
    LedgerReader *reader = g_new(LedgerReader, 1);
    *reader = (LedgerReader){models,
                             model,
                             reports,
                             is_interrupted,
                             .kept = g_new(Loaded, reports->len),
                             .is_reading_ahead = true};
    if (reports->len > 2 * STRIDE)
        reader->thread = g_thread_try_new("read-ahead", read_ahead, reader, NULL);
    if (!reader->thread)
        read_ahead(reader);
    return reader;
}

static bool is_kept(LedgerReader *reader, size_t place)
{
    HOLD(&reader->mutex);
    while (place >= reader->kept_count && reader->is_reading_ahead)
        g_cond_wait(&reader->has_read, &reader->mutex);
    return place < reader->kept_count;
}

bool ledger_reader_load(void *context, const Report *report, const Tokens **tokens,
                        ModelCounts **site)
{
    LedgerReader *reader = context;
    size_t place = (size_t)(report - (const Report *)reader->reports->data);
    const Loaded *loaded = &reader->kept[place];
    if (!is_kept(reader, place)) {
        loaded_clear(&reader->lent);
        reader->lent = read_report(reader, report);
        loaded = &reader->lent;
    }
    if (!loaded->tokens)
        return false;
    *tokens = loaded->tokens;
    *site = loaded->site;
    return true;
}

bool ledger_reader_finish(LedgerReader *reader, GError **error)
{
    if (reader->thread)
        g_thread_join(reader->thread);
    end_transaction(reader);
    for (size_t i = 0; i < reader->kept_count; i++)
        loaded_clear(&reader->kept[i]);
    loaded_clear(&reader->lent);
    GError *cause = reader->error;
    g_free(reader->kept);
    g_free(reader);
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}
