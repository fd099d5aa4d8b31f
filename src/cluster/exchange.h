/* Moves changes between this host's database and the shared ledger. Private to this folder. */
#pragma once

#include "cluster/shared_ledger.h"
#include "filter/metrics.h"
#include "model/replica.h"

/* Lasts as long as its connection, which it borrows. */
typedef struct Exchange Exchange;
Exchange *exchange_new(Models *models, Metrics *metrics, Postgres *postgres);
void exchange_free(Exchange *exchange);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exchange, exchange_free)

/* Publishes what is in the outbox, and then applies one chunk of the cluster's changes. Sets the
 * `position` and `behind` of `status`. */
bool exchange_round(Exchange *exchange, ClusterStatus *status, GError **error);
