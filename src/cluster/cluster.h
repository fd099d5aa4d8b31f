/* Keeps this host's ledger equal to the one that several hosts share in PostgreSQL. It has a thread
 * of its own, and neither scanning nor reporting waits for it. See docs/cluster.md. */
#pragma once

#include "filter/metrics.h"

typedef struct Cluster Cluster;

/* Fails with EX_CONFIG if `conninfo` is malformed, or this build has no libpq. Connects to nothing,
 * and never quotes `conninfo`. */
bool cluster_check(const char *conninfo, GError **error);

/* Call it before the first report can arrive. PostgreSQL need not be up. */
Cluster *cluster_start(Models *models, Metrics *metrics, const char *conninfo);

/* Does not wait for the network. What is not published yet stays in the outbox. */
void cluster_stop(Cluster *cluster);
