/* What has happened since start-up. Any thread. */
#pragma once

#include "bayes/verdict.h"
#include "model/learning.h"

typedef enum Fault { FAULT_SCAN, FAULT_CONTROL, FAULT_CONNECTION, FAULT_COUNT } Fault;
extern const char *const fault_names[FAULT_COUNT];

enum { LATENCY_BUCKETS = 9 };

/* The upper bounds, in microseconds. */
extern const int64_t latency_bounds[LATENCY_BUCKETS];

typedef struct Counters {
    uint64_t verdicts[VERDICT_COUNT]; /* one for each message */
    uint64_t outcomes[OUTCOME_COUNT];
    uint64_t faults[FAULT_COUNT];
    uint64_t latencies[LATENCY_BUCKETS]; /* messages that took no longer than the bound */
    int64_t latency_sum;
} Counters;

/* How this host stands with its cluster. */
typedef struct ClusterStatus {
    bool is_connected;
    int64_t position;     /* the number of the last change applied */
    int64_t behind;       /* at most so many were left to apply, when last connected */
    int64_t behind_since; /* monotonic microseconds; 0 while in step */
    char fault[256];      /* why it is not connected, or empty */
} ClusterStatus;

static inline int64_t cluster_lag_seconds(const ClusterStatus *status)
{
    int64_t since = status->behind_since;
    return since ? (g_get_monotonic_time() - since) / G_USEC_PER_SEC : 0;
}

typedef struct Metrics Metrics;

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);

void metrics_count_message(Metrics *metrics, Verdict verdict, int64_t microseconds);
void metrics_count_outcome(Metrics *metrics, Outcome outcome);
void metrics_count_fault(Metrics *metrics, Fault fault);
Counters metrics_read(Metrics *metrics);

void metrics_set_cluster(Metrics *metrics, const ClusterStatus *status);
ClusterStatus metrics_read_cluster(Metrics *metrics);

/* Verdicts by the model that gave them, one for each recipient. Name only models that exist. */
void metrics_count_verdict(Metrics *metrics, const char *model, Verdict verdict);
void metrics_read_verdicts(Metrics *metrics, const char *model, uint64_t verdicts[VERDICT_COUNT]);
void metrics_forget_model(Metrics *metrics, const char *model);
