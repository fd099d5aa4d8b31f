/* Why the hosts agree: a host takes every change in PostgreSQL's order, its own included. It passes
 * over one only while its outbox has a change on the same message, which PostgreSQL will put later.
 * That is true only of a change that is not published yet, so the outbox is emptied before each
 * chunk is fetched: it may be left from a crash, a lost answer or a backup. */
#include "cluster/exchange.h"

#include "base/error.h"
#include "model/learning.h"

/* A chunk is one transaction on each side. The answer to one fits in the server's 8 KB buffer, so
 * nothing is sent before the commit. */
enum { CHUNK_CHANGES = 400, CHUNK_BYTES = 4 * 1024 * 1024 };

/* Refits wait until the host has caught up, but no longer than this: it is scoring meanwhile. */
enum { UNSETTLED_TIME_MAX = 10 * G_TIME_SPAN_SECOND };

struct Exchange {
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
    Exchange *exchange;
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

static bool read_database(Exchange *exchange, GError **error)
{
    Db *db = store_read(exchange->filter->store, error);
    if (!db)
        return false;
    exchange->session = db_session(db);
    exchange->host = membership_read(db);
    exchange->last_number = outbox_last_number(db);
    return store_end(exchange->filter->store, db, error);
}

bool exchange_enrol(Filter *filter, GError **error)
{
    Exchange exchange = {.filter = filter};
    return read_database(&exchange, error) &&
           (exchange.host.is_enrolled || writer_run(filter->writer, enrol, NULL, error));
}

static void run_step(Batch *batch, void *data)
{
    const Step *step = data;
    Db *db = batch_db(batch);
    if (db_session(db) != step->exchange->session ||
        membership_read(db).position != step->exchange->host.position) {
        db_abort(db,
                 g_error_new(HAMSIFT_ERROR, EX_TEMPFAIL, "the database was mended or replaced"));
        return;
    }
    step->run(batch, step);
    membership_save(db, &step->next);
}

static Step new_step(Exchange *exchange, void (*run)(Batch *, const Step *), const News *news)
{
    Step step = {run, exchange, .next = exchange->host, .changes = news->changes};
    step.next.era = news->era;
    step.next.head = news->head;
    return step;
}

static bool take_step(Step *step, GError **error)
{
    if (!writer_run(step->exchange->filter->writer, run_step, step, error))
        return false;
    step->exchange->host = step->next;
    return true;
}

static void unsettle(Exchange *exchange, const char *model)
{
    g_hash_table_add(exchange->unsettled, g_strdup(model));
}

/* Scheduling the site's model would have every user's looked at, for each report. */
static void settle(Exchange *exchange)
{
    RefitScheduler *scheduler = exchange->filter->scheduler;
    if (g_hash_table_remove(exchange->unsettled, SITE_MODEL))
        refit_scheduler_run(scheduler, SITE_MODEL, REFIT_IF_DUE_AND_QUICK, NULL);
    if (exchange->was_site_reset)
        refit_scheduler_schedule(scheduler, NULL);
    exchange->was_site_reset = false;
    GHashTableIter models;
    g_hash_table_iter_init(&models, exchange->unsettled);
    for (void *model; g_hash_table_iter_next(&models, &model, NULL);)
        refit_scheduler_schedule(scheduler, model);
    g_hash_table_remove_all(exchange->unsettled);
    exchange->settled_at = g_get_monotonic_time();
}

Exchange *exchange_new(Filter *filter, Postgres *postgres)
{
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){
        filter, postgres, .unsettled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .settled_at = g_get_monotonic_time()};
    return exchange;
}

void exchange_free(Exchange *exchange)
{
    settle(exchange);
    g_hash_table_unref(exchange->unsettled);
    g_free(exchange);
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
static bool read_news(Exchange *exchange, int max_changes, News *news, bool *has_rejoined,
                      GError **error)
{
    if (!shared_read(exchange->postgres, &exchange->host, max_changes, news, error))
        return false;
    Step step = new_step(exchange, queue_ledger, news);
    const char *gap = find_gap(&exchange->host, news, &step.offers_after);
    if (!gap)
        return true;
    g_message("cluster: %s; comparing the whole ledger", gap);
    step.next.is_enrolled = true;
    step.next.cluster = news->cluster;
    step.next.position = 0;
    step.next.checked = news->head;
    exchange->has_era = exchange->is_enlisted = false;
    *has_rejoined = true;
    return take_step(&step, error);
}

static void adopt(Batch *batch, Exchange *exchange, const Change *change, const Tokens *tokens)
{
    if (learning_adopt(batch, change->model, change->report, tokens))
        unsettle(exchange, change->model);
}

static void acknowledge(Batch *batch, const Step *step)
{
    for (guint i = 0; i < step->changes->len; i++) {
        const Change *change = &g_array_index(step->changes, Change, i);
        if (outbox_remove(batch_db(batch), change) && step->is_absent[i] && change->model)
            adopt(batch, step->exchange, change, NULL);
    }
}

static GArray *read_outbox(Exchange *exchange, GError **error)
{
    Db *db = store_read(exchange->filter->store, error);
    if (!db)
        return NULL;
    g_autoptr(GArray) changes = outbox_read(db, CHUNK_CHANGES, CHUNK_BYTES);
    return store_end(exchange->filter->store, db, error) ? g_steal_pointer(&changes) : NULL;
}

/* The head is saved with the acknowledgement, so that the loss of this chunk would be noticed. */
static bool publish_chunk(Exchange *exchange, const GArray *changes, bool *has_rejoined,
                          GError **error)
{
    bool is_absent[CHUNK_CHANGES];
    g_auto(News) news = {0};
    if (!shared_publish(exchange->postgres, &exchange->host, !exchange->has_era, changes, is_absent,
                        error))
        return false;
    exchange->has_era = true;
    if (!read_news(exchange, 0, &news, has_rejoined, error))
        return false;
    Step step = new_step(exchange, acknowledge, &news);
    step.changes = changes;
    step.is_absent = is_absent;
    return *has_rejoined || take_step(&step, error);
}

/* Goes on until all is gone that was there at the start of the round. */
static bool publish(Exchange *exchange, bool *has_rejoined, GError **error)
{
    g_auto(News) news = {0};
    if (exchange->last_number == 0 && exchange->host.cluster != 0)
        return true;
    if (!read_news(exchange, 0, &news, has_rejoined, error))
        return false;
    for (int64_t done = 0; done < exchange->last_number && !*has_rejoined;) {
        g_autoptr(GArray) changes = read_outbox(exchange, error);
        if (!changes || changes->len == 0)
            return changes != NULL;
        if (!publish_chunk(exchange, changes, has_rejoined, error))
            return false;
        done = g_array_index(changes, Change, changes->len - 1).number;
    }
    return true;
}

static void adopt_reset(Batch *batch, Exchange *exchange, const Change *change)
{
    /* This host's own was done when it was asked for, and what has come since is later. */
    g_autofree char *model = change->origin == exchange->session
                                 ? NULL
                                 : outbox_find_model(batch_db(batch), &change->model_key);
    if (!model)
        return;
    learning_adopt_reset(batch, model);
    metrics_forget_model(exchange->filter->metrics, model);
    unsettle(exchange, model);
    exchange->was_site_reset |= is_site_model(model);
}

static void adopt_chunk(Batch *batch, const Step *step)
{
    for (guint i = 0; i < step->changes->len; i++) {
        const Change *change = &g_array_index(step->changes, Change, i);
        if (change->kind == CHANGE_RESET)
            adopt_reset(batch, step->exchange, change);
        else if (!outbox_covers(batch_db(batch), &change->model_key, &change->report.digest))
            adopt(batch, step->exchange, change, change->tokens);
    }
}

static bool fetch(Exchange *exchange, bool *has_rejoined, GError **error)
{
    g_auto(News) news = {0};
    if (!read_news(exchange, CHUNK_CHANGES, &news, has_rejoined, error))
        return false;
    if (*has_rejoined ||
        (news.position == exchange->host.position && news.era == exchange->host.era))
        return true;
    Step step = new_step(exchange, adopt_chunk, &news);
    step.next.position = news.position;
    return take_step(&step, error);
}

bool exchange_round(Exchange *exchange, ClusterStatus *status, GError **error)
{
    int64_t start = g_get_real_time();
    for (bool has_rejoined = true; has_rejoined;) {
        has_rejoined = false;
        if (!read_database(exchange, error) || !publish(exchange, &has_rejoined, error) ||
            (!has_rejoined && !fetch(exchange, &has_rejoined, error)))
            return false;
    }
    if (!exchange->is_enlisted && !shared_enlist(exchange->postgres, &exchange->host, start, error))
        return false;
    exchange->is_enlisted = true;
    status->position = exchange->host.position;
    status->behind = exchange->host.head - exchange->host.position;
    if (status->behind == 0 || g_get_monotonic_time() - exchange->settled_at > UNSETTLED_TIME_MAX)
        settle(exchange);
    return true;
}
