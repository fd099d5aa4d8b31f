/* Why the hosts agree: a host takes every change in PostgreSQL's order, its own included. It passes
 * over one only while its outbox has a change on the same message, which PostgreSQL will put later.
 * That is true only of a change that is not published yet, so the outbox is emptied before each
 * page is fetched: it may be left from a crash, a lost answer or a backup. */
#include "cluster/sync.h"

#include "base/error.h"
#include "filter/learning.h"

/* A page is one transaction on each side. The answer to one fits in the server's 8 KB buffer, so
 * nothing is sent before the commit. */
enum { PAGE_CHANGES = 400, PAGE_BYTES = 4 * 1024 * 1024 };

/* Refits wait until the host has caught up, but no longer than this: it is scoring meanwhile. */
enum { UNSETTLED_TIME_MAX = 10 * G_TIME_SPAN_SECOND };

struct Sync {
    Filter *filter;
    Postgres *postgres;
    bool has_era; /* this connection has started one */
    bool is_enlisted;
    bool was_site_reset;
    GHashTable *unsettled; /* models that may be due for a refit */
    int64_t settled_at;

    /* The database, as this round found it and has changed it. */
    int64_t session;
    Membership host;
    int64_t last_number; /* in the outbox */
};

/* A write to the database, which also saves `next`. */
typedef struct Step Step;
struct Step {
    void (*run)(Batch *batch, const Step *step);
    Sync *sync;
    Membership next;
    const GArray *changes;
    const bool *is_absent;
    int64_t offers_after;
};

static void enrol(Batch *batch, void *data G_GNUC_UNUSED)
{
    Membership host = membership_read(batch_db(batch));
    host.is_enrolled = true;
    membership_save(batch_db(batch), &host);
}

static bool read_database(Sync *sync, GError **error)
{
    Db *db = store_read(sync->filter->store, error);
    if (!db)
        return false;
    sync->session = db_session(db);
    sync->host = membership_read(db);
    sync->last_number = outbox_last_number(db);
    return store_end(sync->filter->store, db, error);
}

bool sync_enrol(Filter *filter, GError **error)
{
    Sync sync = {.filter = filter};
    return read_database(&sync, error) &&
           (sync.host.is_enrolled || writer_run(filter->writer, enrol, NULL, error));
}

static void run_step(Batch *batch, void *data)
{
    const Step *step = data;
    Db *db = batch_db(batch);
    if (db_session(db) != step->sync->session ||
        membership_read(db).position != step->sync->host.position) {
        db_abort(db,
                 g_error_new(HAMSIFT_ERROR, EX_TEMPFAIL, "the database was mended or replaced"));
        return;
    }
    step->run(batch, step);
    membership_save(db, &step->next);
}

static Step new_step(Sync *sync, void (*run)(Batch *, const Step *), const News *news)
{
    Step step = {run, sync, .next = sync->host, .changes = news->changes};
    step.next.era = news->era;
    step.next.head = news->head;
    return step;
}

static bool take_step(Step *step, GError **error)
{
    if (!writer_run(step->sync->filter->writer, run_step, step, error))
        return false;
    step->sync->host = step->next;
    return true;
}

static void unsettle(Sync *sync, const char *model)
{
    g_hash_table_add(sync->unsettled, g_strdup(model));
}

/* Scheduling the site's model would have every user's looked at, for each report. */
static void settle(Sync *sync)
{
    Refitter *refitter = sync->filter->refitter;
    if (g_hash_table_remove(sync->unsettled, SITE_MODEL))
        refitter_run(refitter, SITE_MODEL, REFIT_IF_DUE_AND_QUICK, NULL);
    if (sync->was_site_reset)
        refitter_schedule(refitter, NULL);
    sync->was_site_reset = false;
    GHashTableIter models;
    g_hash_table_iter_init(&models, sync->unsettled);
    for (void *model; g_hash_table_iter_next(&models, &model, NULL);)
        refitter_schedule(refitter, model);
    g_hash_table_remove_all(sync->unsettled);
    sync->settled_at = g_get_monotonic_time();
}

Sync *sync_new(Filter *filter, Postgres *postgres)
{
    Sync *sync = g_new(Sync, 1);
    *sync = (Sync){filter, postgres,
                   .unsettled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .settled_at = g_get_monotonic_time()};
    return sync;
}

void sync_free(Sync *sync)
{
    settle(sync);
    g_hash_table_unref(sync->unsettled);
    g_free(sync);
}

/* Whether the changes after the host's position are all that it lacks, and the cluster lacks only
 * its outbox. If not, it gives the reason, and the time after which its reports are to be offered.
 * The others it may keep only where the cluster has them. */
static const char *find_gap(const Membership *host, const News *news, int64_t *offers_after)
{
    *offers_after = -1;
    if (host->cluster != news->cluster) {
        /* A backup from before joining. Erasures speak for themselves until some are deleted. */
        if (news->horizon > 0)
            *offers_after = news->joined;
        return host->cluster ? "the shared tables are new" : "joining";
    }
    if (MAX(host->position, host->checked) < news->horizon) {
        *offers_after = INT64_MAX;
        return "this host has missed erasures that are no longer kept";
    }
    return news->era_head < host->head ? "PostgreSQL may have lost changes" : NULL;
}

static void queue_ledger(Batch *batch, const Step *step)
{
    outbox_note_ledger(batch_db(batch), step->offers_after);
}

/* Sets `has_rejoined` if the news is of no use, because the host has to start from the beginning.
 */
static bool read_news(Sync *sync, int max_changes, News *news, bool *has_rejoined, GError **error)
{
    if (!shared_read(sync->postgres, &sync->host, max_changes, news, error))
        return false;
    Step step = new_step(sync, queue_ledger, news);
    const char *gap = find_gap(&sync->host, news, &step.offers_after);
    if (!gap)
        return true;
    g_message("cluster: %s; comparing the whole ledger", gap);
    step.next.is_enrolled = true;
    step.next.cluster = news->cluster;
    step.next.position = 0;
    step.next.checked = news->head;
    sync->has_era = sync->is_enlisted = false;
    *has_rejoined = true;
    return take_step(&step, error);
}

static void adopt(Batch *batch, Sync *sync, const Change *change, const Tokens *tokens)
{
    if (learning_adopt(batch, change->model, change->report, tokens))
        unsettle(sync, change->model);
}

static void acknowledge(Batch *batch, const Step *step)
{
    for (guint i = 0; i < step->changes->len; i++) {
        const Change *change = &g_array_index(step->changes, Change, i);
        if (outbox_remove(batch_db(batch), change) && step->is_absent[i] && change->model)
            adopt(batch, step->sync, change, NULL);
    }
}

static GArray *read_outbox(Sync *sync, GError **error)
{
    Db *db = store_read(sync->filter->store, error);
    if (!db)
        return NULL;
    g_autoptr(GArray) changes = outbox_read(db, PAGE_CHANGES, PAGE_BYTES);
    return store_end(sync->filter->store, db, error) ? g_steal_pointer(&changes) : NULL;
}

/* The head is saved with the acknowledgement, so that the loss of this page would be noticed. */
static bool publish_page(Sync *sync, const GArray *changes, bool *has_rejoined, GError **error)
{
    bool is_absent[PAGE_CHANGES];
    g_auto(News) news = {0};
    if (!shared_publish(sync->postgres, &sync->host, !sync->has_era, changes, is_absent, error))
        return false;
    sync->has_era = true;
    if (!read_news(sync, 0, &news, has_rejoined, error))
        return false;
    Step step = new_step(sync, acknowledge, &news);
    step.changes = changes;
    step.is_absent = is_absent;
    return *has_rejoined || take_step(&step, error);
}

/* Goes on until all is gone that was there at the start of the round. */
static bool publish(Sync *sync, bool *has_rejoined, GError **error)
{
    g_auto(News) news = {0};
    if (sync->last_number == 0 && sync->host.cluster != 0)
        return true;
    if (!read_news(sync, 0, &news, has_rejoined, error))
        return false;
    for (int64_t done = 0; done < sync->last_number && !*has_rejoined;) {
        g_autoptr(GArray) changes = read_outbox(sync, error);
        if (!changes || changes->len == 0)
            return changes != NULL;
        if (!publish_page(sync, changes, has_rejoined, error))
            return false;
        done = g_array_index(changes, Change, changes->len - 1).number;
    }
    return true;
}

static void adopt_reset(Batch *batch, Sync *sync, const Change *change)
{
    /* This host's own was done when it was asked for, and what has come since is later. */
    g_autofree char *model = change->origin == sync->session
                                 ? NULL
                                 : outbox_find_model(batch_db(batch), &change->model_key);
    if (!model)
        return;
    learning_adopt_reset(batch, model);
    metrics_forget_model(sync->filter->metrics, model);
    unsettle(sync, model);
    sync->was_site_reset |= is_site_model(model);
}

static void adopt_page(Batch *batch, const Step *step)
{
    for (guint i = 0; i < step->changes->len; i++) {
        const Change *change = &g_array_index(step->changes, Change, i);
        if (change->kind == CHANGE_RESET)
            adopt_reset(batch, step->sync, change);
        else if (!outbox_covers(batch_db(batch), &change->model_key, &change->report.digest))
            adopt(batch, step->sync, change, change->tokens);
    }
}

static bool fetch(Sync *sync, bool *has_rejoined, GError **error)
{
    g_auto(News) news = {0};
    if (!read_news(sync, PAGE_CHANGES, &news, has_rejoined, error))
        return false;
    if (*has_rejoined || (news.position == sync->host.position && news.era == sync->host.era))
        return true;
    Step step = new_step(sync, adopt_page, &news);
    step.next.position = news.position;
    return take_step(&step, error);
}

bool sync_round(Sync *sync, ClusterStatus *status, GError **error)
{
    int64_t start = g_get_real_time();
    for (bool has_rejoined = true; has_rejoined;) {
        has_rejoined = false;
        if (!read_database(sync, error) || !publish(sync, &has_rejoined, error) ||
            (!has_rejoined && !fetch(sync, &has_rejoined, error)))
            return false;
    }
    if (!sync->is_enlisted && !shared_enlist(sync->postgres, &sync->host, start, error))
        return false;
    sync->is_enlisted = true;
    status->position = sync->host.position;
    status->behind = sync->host.head - sync->host.position;
    if (status->behind == 0 || g_get_monotonic_time() - sync->settled_at > UNSETTLED_TIME_MAX)
        settle(sync);
    return true;
}
