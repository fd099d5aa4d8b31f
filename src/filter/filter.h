/* The running filter: its models, its metrics, and the policy in force. Any thread. */
#pragma once

#include "filter/metrics.h"
#include "filter/track_record.h"
#include "model/models.h"
#include "users/policy.h"

typedef struct Filter Filter;

/* `policy` was loaded from `config_path`. Fails only if another daemon has the database. */
Filter *filter_start(const char *config_path, Policy *policy, GError **error);

/* No other thread may use the filter, its models or its metrics any more. */
void filter_stop(Filter *filter);

Models *filter_models(const Filter *filter);
Metrics *filter_metrics(const Filter *filter);
TrackRecord *filter_track_record(const Filter *filter);

/* A reference, for the caller to drop. */
Policy *filter_policy(Filter *filter);

const char *filter_config_path(const Filter *filter);

/* The policy that a reload would put in force now, for the caller to drop. Fails as that would. */
Policy *filter_read_policy(Filter *filter, GError **error);

/* Reads the configuration again, and logs the result. After a failure the old one stays. */
bool filter_reload(Filter *filter, GError **error);

/* What the models need of the settings. */
ModelSettings filter_model_settings(const Settings *settings);
