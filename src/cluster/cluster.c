#include "cluster/cluster.h"

#include "cluster/exchange.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    HEARTBEAT_SECONDS = 5, /* a query this often finds a dead connection */
    RETRY_MIN_MS = 100,
    RETRY_MAX_MS = 3000,
    PRUNE_SECONDS = 3600,
};

struct Cluster {
    Models *models;
    Metrics *metrics;
    char *conninfo;
    int stop; /* eventfds: the daemon is stopping; it has committed a write */
    int bell;
    GThread *thread;

    /* Only the cluster's thread uses these. */
    ClusterStatus status;
    int retry_ms;
};

static void show_status(Cluster *cluster, bool is_in_step)
{
    ClusterStatus *status = &cluster->status;
    if (is_in_step)
        status->behind_since = 0;
    else if (status->behind_since == 0)
        status->behind_since = g_get_monotonic_time();
    metrics_set_cluster(cluster->metrics, status);
}

static void note_progress(Cluster *cluster)
{
    if (cluster->status.fault[0])
        g_message("cluster: connected again");
    cluster->status.fault[0] = '\0';
    cluster->retry_ms = 0;
    show_status(cluster, cluster->status.behind == 0);
}

/* Logs a fault when it begins, not each time that it is met. */
static void note_fault(Cluster *cluster, const GError *error)
{
    ClusterStatus *status = &cluster->status;
    if (strncmp(error->message, status->fault, sizeof status->fault - 1) != 0)
        g_warning("cluster: %s; reports wait on this host until that is mended", error->message);
    g_strlcpy(status->fault, error->message, sizeof status->fault);
    status->is_connected = false;
    show_status(cluster, false);
}

/* Returns only with an error. */
static void follow(Cluster *cluster, GError **error)
{
    if (!replica_enrol(cluster->models, error))
        return;
    g_autoptr(Postgres) postgres = postgres_connect(cluster->conninfo, cluster->stop, error);
    if (!postgres || !shared_establish(postgres, error))
        return;
    cluster->status.is_connected = true;
    g_autoptr(Exchange) exchange = exchange_new(cluster->models, cluster->metrics, postgres);
    for (int64_t next_prune = 0;;) {
        eventfd_t rings;
        eventfd_read(cluster->bell, &rings);
        show_status(cluster, false);
        if (!exchange_round(exchange, &cluster->status, error))
            return;
        if (g_get_monotonic_time() >= next_prune) {
            if (!shared_prune(postgres, error))
                return;
            next_prune = g_get_monotonic_time() + PRUNE_SECONDS * G_TIME_SPAN_SECOND;
        }
        note_progress(cluster);
        if (cluster->status.behind == 0 &&
            !postgres_idle(postgres, cluster->bell, HEARTBEAT_SECONDS, error))
            return;
    }
}

static bool is_stopped_within(const Cluster *cluster, int milliseconds)
{
    return poll(&(struct pollfd){cluster->stop, POLLIN, 0}, 1, milliseconds) > 0;
}

static void *follow_until_stopped(void *data)
{
    Cluster *cluster = data;
    do {
        g_autoptr(GError) error = NULL;
        follow(cluster, &error);
        if (!is_stopped_within(cluster, 0))
            note_fault(cluster, error);
        cluster->retry_ms = CLAMP(2 * cluster->retry_ms, RETRY_MIN_MS, RETRY_MAX_MS);
    } while (!is_stopped_within(cluster, cluster->retry_ms));
    return NULL;
}

static int new_eventfd(void)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0)
        g_error("eventfd: %s", g_strerror(errno));
    return fd;
}

Cluster *cluster_start(Models *models, Metrics *metrics, const char *conninfo)
{
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){models, metrics, g_strdup(conninfo), .stop = new_eventfd(),
                         .bell = new_eventfd()};
    replica_enrol(models, NULL); /* the thread tries again, and logs the cause */
    show_status(cluster, false);
    replica_set_bell(models, cluster->bell);
    cluster->thread = g_thread_new("cluster", follow_until_stopped, cluster);
    return cluster;
}

void cluster_stop(Cluster *cluster)
{
    eventfd_write(cluster->stop, 1);
    g_thread_join(cluster->thread);
    replica_set_bell(cluster->models, -1);
    close(cluster->stop);
    close(cluster->bell);
    g_free(cluster->conninfo);
    g_free(cluster);
}
