#include "filter/metrics.h"

#include "base/locking.h"

#include <string.h>

const char *const fault_names[] = {"scan", "control", "connection"};
const int64_t latency_bounds[] = {100, 250, 500, 1000, 2500, 10000, 50000, 250000, 1000000};

struct Metrics {
    GMutex mutex;
    Counters counters;
    ClusterStatus cluster;
    GHashTable *by_model; /* to uint64_t[VERDICT_COUNT] */
};

Metrics *metrics_new(void)
{
    Metrics *metrics = g_new0(Metrics, 1);
    metrics->by_model = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    g_hash_table_unref(metrics->by_model);
    g_free(metrics);
}

void metrics_count_message(Metrics *metrics, Verdict verdict, int64_t microseconds)
{
    HOLD(&metrics->mutex);
    metrics->counters.verdicts[verdict]++;
    metrics->counters.latency_sum += microseconds;
    for (size_t i = 0; i < LATENCY_BUCKETS; i++)
        metrics->counters.latencies[i] += microseconds <= latency_bounds[i];
}

void metrics_count_outcome(Metrics *metrics, Outcome outcome)
{
    HOLD(&metrics->mutex);
    metrics->counters.outcomes[outcome]++;
}

void metrics_count_fault(Metrics *metrics, Fault fault)
{
    HOLD(&metrics->mutex);
    metrics->counters.faults[fault]++;
}

Counters metrics_read(Metrics *metrics)
{
    HOLD(&metrics->mutex);
    return metrics->counters;
}

void metrics_set_cluster(Metrics *metrics, const ClusterStatus *status)
{
    HOLD(&metrics->mutex);
    metrics->cluster = *status;
}

ClusterStatus metrics_read_cluster(Metrics *metrics)
{
    HOLD(&metrics->mutex);
    return metrics->cluster;
}

void metrics_count_verdict(Metrics *metrics, const char *model, Verdict verdict)
{
    HOLD(&metrics->mutex);
    uint64_t *verdicts = g_hash_table_lookup(metrics->by_model, model);
    if (!verdicts) {
        verdicts = g_new0(uint64_t, VERDICT_COUNT);
        g_hash_table_insert(metrics->by_model, g_strdup(model), verdicts);
    }
    verdicts[verdict]++;
}

void metrics_read_verdicts(Metrics *metrics, const char *model, uint64_t verdicts[VERDICT_COUNT])
{
    HOLD(&metrics->mutex);
    const uint64_t *counted = g_hash_table_lookup(metrics->by_model, model);
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        verdicts[i] = counted ? counted[i] : 0;
}

void metrics_forget_model(Metrics *metrics, const char *model)
{
    HOLD(&metrics->mutex);
    g_hash_table_remove(metrics->by_model, model);
}
