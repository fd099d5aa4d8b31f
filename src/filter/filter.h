/* Puts the parts of the filter together, and keeps the policy in force. Any thread. */
#pragma once

#include "filter/metrics.h"
#include "model/refit_scheduler.h"
#include "users/policy.h"

typedef struct Filter {
    Store *store;
    Cache *cache;
    Writer *writer;
    RefitScheduler *scheduler;
    Metrics *metrics;

    /* Private. */
    char *config_path;
    GMutex reloading;
    GMutex mutex; /* guards `policy` */
    Policy *policy;
} Filter;

/* `policy` was loaded from `config_path`. Fails only if another daemon has the database. */
Filter *filter_start(const char *config_path, Policy *policy, GError **error);

/* No other thread may use the filter or its parts any more. */
void filter_stop(Filter *filter);

/* A reference, for the caller to drop. */
Policy *filter_policy(Filter *filter);

/* Reads the configuration again, and logs the result. After a failure the old one stays. */
bool filter_reload(Filter *filter, GError **error);
