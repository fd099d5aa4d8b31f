/* Why all hosts end up with the same ledger: each applies every change in PostgreSQL's order, its
 * own changes included. A host skips a change only if its outbox holds a change on the same
 * message, because PostgreSQL will number that one later. That reasoning fails for a change that is
 * in the outbox but already published, as after a crash, a lost answer or a restore. So the outbox
 * is emptied before each chunk of changes is fetched. */
#include "cluster/exchange.h"

#include "base/error.h"

/* Changes travel in chunks, each one transaction on either side. PostgreSQL's answer to a chunk
 * fits in its 8 KB buffer, so a host that stops reading cannot keep it from committing. */
enum { CHUNK_CHANGES = 250, CHUNK_BYTES = 4 * 1024 * 1024 };

/* Refits wait until the host has caught up, but no longer than this, because the host scores mail
 * meanwhile. */
enum { UNSETTLED_TIME_MAX = 10 * G_TIME_SPAN_SECOND };

struct Exchange {
    Replica replica;
    Metrics *metrics;
    Postgres *postgres;
    int64_t address;
    bool has_era; /* this connection has started an era */
    bool is_enlisted;
    int64_t settled_at;
};

Exchange *exchange_new(Models *models, Metrics *metrics, Postgres *postgres)
{
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){{models, .unsettled = unsettled_new(models)},
                           metrics,
                           postgres,
                           postgres_address(postgres),
                           .settled_at = g_get_monotonic_time()};
    return exchange;
}

void exchange_free(Exchange *exchange)
{
    unsettled_free(exchange->replica.unsettled);
    g_free(exchange);
}

/* The host's membership once it has seen `news`. */
static Membership after_seeing(const Exchange *exchange, const News *news)
{
    Membership next = exchange->replica.host;
    next.address = exchange->address;
    next.era = news->era;
    next.head = news->head;
    next.horizon = MAX(next.cluster == news->cluster ? next.horizon : 0, news->horizon);
    return next;
}

/* Why exchanging the latest changes is not enough to bring host and cluster in step. */
typedef enum Gap { GAP_NONE, GAP_JOINING, GAP_EXPIRED, GAP_LOSS } Gap;

static const char *const gap_texts[] = {
    [GAP_JOINING] = "joining",
    [GAP_EXPIRED] = "this host has missed erasures that are no longer kept",
    [GAP_LOSS] = "PostgreSQL may have lost changes",
};

static Gap find_gap(const Membership *host, const News *news)
{
    if (host->cluster != news->cluster)
        return GAP_JOINING;
    if (MAX(host->position, host->checked) < news->horizon)
        return GAP_EXPIRED;
    return news->era_head < host->head ? GAP_LOSS : GAP_NONE;
}

/* To close a gap, the host offers the cluster its reports from after this time. It keeps an older
 * report only if the cluster has it too. */
static int64_t time_to_offer_from(Gap gap, const News *news)
{
    /* A host that joins may be a backup from before it joined the first time. While the cluster has
     * all its erasures, it refuses the offers that they cover. Once some have expired, the reports
     * that the host brought along the first time must not be offered again. */
    if (gap == GAP_JOINING && news->horizon > 0)
        return news->joined;
    return gap == GAP_EXPIRED ? INT64_MAX : -1;
}

/* Publishes again the erasures that this host remembers, into the cluster that `next` names. They
 * must go before the outbox, whose changes are later. */
static bool erase_again(Exchange *exchange, const News *news, const Membership *next,
                        GError **error)
{
    Replica *replica = &exchange->replica;
    /* Another cluster's numbers say nothing about which of them have expired. */
    int64_t horizon = next->cluster == replica->host.cluster ? news->horizon : 0;
    Answer answers[CHUNK_CHANGES];
    g_autoptr(GArray) sent = NULL;
    for (;;) {
        const Change *last = sent ? &g_array_index(sent, Change, sent->len - 1) : NULL;
        GArray *chunk = replica_read_erasures(replica, horizon, last, CHUNK_CHANGES, error);
        bool is_first = !sent;
        g_clear_pointer(&sent, g_array_unref);
        sent = chunk;
        if (!sent || sent->len == 0)
            return sent != NULL;
        if (!shared_publish(exchange->postgres, next, is_first, sent, answers, error))
            return false;
    }
}

static bool read_or_take_over(Exchange *exchange, int max_changes, News *news, GError **error)
{
    const Membership *host = &exchange->replica.host;
    if (!shared_read(exchange->postgres, host, max_changes, news, error))
        return false;
    if (news->cluster == host->cluster || news->head > 0 || host->head == 0)
        return true;
    news_clear(news);
    return shared_take_over(exchange->postgres, host, error) &&
           shared_read(exchange->postgres, host, max_changes, news, error);
}

/* Sets `has_rejoined` if the host has to start from the beginning, so that `news` is of no use. */
static bool read_news(Exchange *exchange, int max_changes, News *news, bool *has_rejoined,
                      GError **error)
{
    const Membership *host = &exchange->replica.host;
    if (!read_or_take_over(exchange, max_changes, news, error))
        return false;
    Gap gap = find_gap(host, news);
    if (gap == GAP_NONE)
        return true;
    if (gap == GAP_LOSS && news->head < host->horizon)
        return fail(error, EX_TEMPFAIL,
                    "the shared tables are so old that they would bring back erased reports. Drop "
                    "the database and create it empty, and the hosts will fill it");
    g_message("cluster: %s; comparing the whole ledger", gap_texts[gap]);
    Membership next = after_seeing(exchange, news);
    next.is_enrolled = true;
    next.cluster = news->cluster;
    next.position = 0;
    next.checked = news->head;
    bool lacks_erasures = gap == GAP_LOSS || (gap == GAP_JOINING && !membership_moves(host, &next));
    if (lacks_erasures && !erase_again(exchange, news, &next, error))
        return false;
    exchange->has_era = exchange->is_enlisted = false;
    *has_rejoined = true;
    return replica_queue_ledger(&exchange->replica, &next, time_to_offer_from(gap, news), error);
}

/* Reads the cluster's head after publishing, and saves it as the chunk leaves the outbox. The host
 * will then notice if PostgreSQL loses the chunk. */
static bool publish_chunk(Exchange *exchange, const GArray *changes, bool *has_rejoined,
                          GError **error)
{
    Answer answers[CHUNK_CHANGES];
    g_auto(News) news = {0};
    if (!shared_publish(exchange->postgres, &exchange->replica.host, !exchange->has_era, changes,
                        answers, error))
        return false;
    exchange->has_era = true;
    if (!read_news(exchange, 0, &news, has_rejoined, error))
        return false;
    Membership next = after_seeing(exchange, &news);
    return *has_rejoined || replica_acknowledge(&exchange->replica, &next, changes, answers, error);
}

/* Publishes all that was in the outbox at the start of the round. */
static bool publish(Exchange *exchange, bool *has_rejoined, GError **error)
{
    Replica *replica = &exchange->replica;
    g_auto(News) news = {0};
    if (replica->last_number == 0 && replica->host.cluster != 0)
        return true;
    if (!read_news(exchange, 0, &news, has_rejoined, error))
        return false;
    for (int64_t done = 0; done < replica->last_number && !*has_rejoined;) {
        g_autoptr(GArray) changes = replica_read_outbox(replica, CHUNK_CHANGES, CHUNK_BYTES, error);
        if (!changes || changes->len == 0)
            return changes != NULL;
        if (!publish_chunk(exchange, changes, has_rejoined, error))
            return false;
        done = g_array_index(changes, Change, changes->len - 1).number;
    }
    return true;
}

static bool fetch(Exchange *exchange, bool *has_rejoined, GError **error)
{
    const Membership *host = &exchange->replica.host;
    g_auto(News) news = {0};
    if (!read_news(exchange, CHUNK_CHANGES, &news, has_rejoined, error))
        return false;
    if (*has_rejoined || (news.position == host->position && news.era == host->era &&
                          news.horizon <= host->horizon && exchange->address == host->address))
        return true;
    Membership next = after_seeing(exchange, &news);
    next.position = news.position;
    g_autoptr(GPtrArray) erased = g_ptr_array_new_with_free_func(g_free);
    if (!replica_adopt(&exchange->replica, &next, news.changes, erased, error))
        return false;
    for (guint i = 0; i < erased->len; i++)
        metrics_forget_model(exchange->metrics, erased->pdata[i]);
    return true;
}

bool exchange_round(Exchange *exchange, ClusterStatus *status, GError **error)
{
    const Membership *host = &exchange->replica.host;
    int64_t start = g_get_real_time();
    for (bool has_rejoined = true; has_rejoined;) {
        has_rejoined = false;
        if (!replica_read(&exchange->replica, error) || !publish(exchange, &has_rejoined, error) ||
            (!has_rejoined && !fetch(exchange, &has_rejoined, error)))
            return false;
    }
    if (!exchange->is_enlisted && !shared_enlist(exchange->postgres, host, start, error))
        return false;
    exchange->is_enlisted = true;
    status->position = host->position;
    status->behind = host->head - host->position;
    if (status->behind == 0 || g_get_monotonic_time() - exchange->settled_at > UNSETTLED_TIME_MAX) {
        unsettled_hand_over(exchange->replica.unsettled);
        exchange->settled_at = g_get_monotonic_time();
    }
    return true;
}
