/* The shared ledger: what a host asks of PostgreSQL. Private to this folder. */
#pragma once

#include "cluster/postgres.h"
#include "store/membership.h"
#include "store/outbox.h"

/* The cluster's state at one moment, as it concerns one host. docs/cluster.md defines the terms. */
typedef struct News {
    int64_t cluster;
    int64_t era;
    int64_t head;     /* the number of the last change */
    int64_t horizon;  /* erasures up to this number have expired */
    int64_t era_head; /* the last number of the era that the host saw last, or -1 */
    int64_t joined;   /* when the host's database first joined, or -1 */
    GArray *changes;  /* reports, forgets and resets after the host's position */
    int64_t position; /* the host's, once it has applied them */
} News;

void news_clear(News *news);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(News, news_clear)

/* Prepares a new connection, and creates the tables or checks their version. */
bool shared_establish(Postgres *postgres, GError **error);

/* Reads at most `max_changes`. One that an import would refuse is logged and left out. */
bool shared_read(Postgres *postgres, const Membership *host, int max_changes, News *news,
                 GError **error);

/* Publishes those of `changes` that are not published yet, and fills in an answer for each. */
bool shared_publish(Postgres *postgres, const Membership *host, bool starts_era,
                    const GArray *changes, Answer *answers, GError **error);

/* Makes tables in which nothing was ever published carry on the host's cluster. They then look like
 * that cluster's after the loss of all its rows. */
bool shared_take_over(Postgres *postgres, const Membership *host, GError **error);

/* Records `time` as when the host's database joined, unless an earlier time is recorded. */
bool shared_enlist(Postgres *postgres, const Membership *host, int64_t time, GError **error);

/* Deletes old erasures, and old bookkeeping. */
bool shared_prune(Postgres *postgres, GError **error);
