/* Why all hosts end up with the same ledger: each applies every change in PostgreSQL's order, its
 * own changes included. A host skips a change only if its outbox holds a change on the same
 * message, because PostgreSQL will number that one later. That reasoning fails for a change that is
 * in the outbox but already published, as after a crash, a lost answer or a restore. So the outbox
 * is emptied before each chunk of changes is fetched. */
#include "cluster/exchange.h"

/* A chunk is one transaction on each side. The answer to one fits in the server's 8 KB buffer, so
 * nothing is sent before the commit. */
enum { CHUNK_CHANGES = 400, CHUNK_BYTES = 4 * 1024 * 1024 };

/* Refits wait until the host has caught up, but no longer than this: it is scoring meanwhile. */
enum { UNSETTLED_TIME_MAX = 10 * G_TIME_SPAN_SECOND };

struct Exchange {
    Replica replica;
    Metrics *metrics;
    Postgres *postgres;
    bool has_era; /* this connection has started one */
    bool is_enlisted;
    int64_t settled_at;
};

Exchange *exchange_new(Models *models, Metrics *metrics, Postgres *postgres)
{
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){{models, .unsettled = unsettled_new(models)},
                           metrics,
                           postgres,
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
    next.era = news->era;
    next.head = news->head;
    return next;
}

/* Returns NULL if exchanging the latest changes is enough to bring host and cluster in step, and
 * otherwise the reason why the whole ledger must be compared. In that comparison the host offers
 * the cluster its reports from after `offers_after`. It keeps an older report only if the cluster
 * has it too. */
static const char *find_gap(const Membership *host, const News *news, int64_t *offers_after)
{
    *offers_after = -1;
    if (host->cluster != news->cluster) {
        /* This may be a backup from before the host joined. While the cluster still has all its
         * forgets and resets, it refuses the offers that they cover. Once some have expired, the
         * reports that the host brought along at first must not be offered again. */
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

/* Sets `has_rejoined` if the host has to start from the beginning, so that `news` is of no use. */
static bool read_news(Exchange *exchange, int max_changes, News *news, bool *has_rejoined,
                      GError **error)
{
    if (!shared_read(exchange->postgres, &exchange->replica.host, max_changes, news, error))
        return false;
    int64_t offers_after;
    const char *gap = find_gap(&exchange->replica.host, news, &offers_after);
    if (!gap)
        return true;
    g_message("cluster: %s; comparing the whole ledger", gap);
    Membership next = after_seeing(exchange, news);
    next.is_enrolled = true;
    next.cluster = news->cluster;
    next.position = 0;
    next.checked = news->head;
    exchange->has_era = exchange->is_enlisted = false;
    *has_rejoined = true;
    return replica_queue_ledger(&exchange->replica, &next, offers_after, error);
}

/* The cluster's head is saved with the acknowledgement, so that the host would notice if PostgreSQL
 * lost this chunk. */
static bool publish_chunk(Exchange *exchange, const GArray *changes, bool *has_rejoined,
                          GError **error)
{
    bool is_absent[CHUNK_CHANGES];
    g_auto(News) news = {0};
    if (!shared_publish(exchange->postgres, &exchange->replica.host, !exchange->has_era, changes,
                        is_absent, error))
        return false;
    exchange->has_era = true;
    if (!read_news(exchange, 0, &news, has_rejoined, error))
        return false;
    Membership next = after_seeing(exchange, &news);
    return *has_rejoined ||
           replica_acknowledge(&exchange->replica, &next, changes, is_absent, error);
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
    if (*has_rejoined || (news.position == host->position && news.era == host->era))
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
