#include "filter/filter.h"

#include "base/error.h"
#include "base/locking.h"
#include "tokens/tokenizer.h"

struct Filter {
    Models *models;
    Metrics *metrics;
    TrackRecord *track_record;
    char *config_path;
    GMutex reloading;
    GMutex mutex; /* guards `policy` */
    Policy *policy;
};

ModelSettings filter_model_settings(const Settings *settings)
{
    return (ModelSettings){(Method)settings->method, (size_t)settings->cache_mb * 1024 * 1024,
                           settings->max_site_reports, settings->max_user_reports,
                           settings->max_user_writes_mb};
}

static void put_in_force(Filter *filter, Policy *policy)
{
    const GPtrArray *warnings = policy_warnings(policy);
    for (guint i = 0; i < warnings->len; i++)
        g_warning("%s", (const char *)warnings->pdata[i]);
    ModelSettings settings = filter_model_settings(policy_settings(policy));
    models_configure(filter->models, &settings);
    g_mutex_lock(&filter->mutex);
    Policy *replaced = filter->policy;
    filter->policy = policy_ref(policy);
    g_mutex_unlock(&filter->mutex);
    g_clear_pointer(&replaced, policy_unref);
}

Filter *filter_start(const char *config_path, Policy *policy, GError **error)
{
    ModelSettings settings = filter_model_settings(policy_settings(policy));
    Models *models = models_open(policy_settings(policy)->database, &settings, error);
    if (!models)
        return NULL;
    tokenizer_init();
    Filter *filter = g_new(Filter, 1);
    *filter =
        (Filter){models, metrics_new(), .config_path = g_canonicalize_filename(config_path, NULL)};
    filter->track_record = track_record_start(models);
    put_in_force(filter, policy);
    return filter;
}

void filter_stop(Filter *filter)
{
    track_record_stop(filter->track_record);
    models_close(filter->models);
    metrics_free(filter->metrics);
    policy_unref(filter->policy);
    g_free(filter->config_path);
    g_free(filter);
}

Models *filter_models(const Filter *filter)
{
    return filter->models;
}

Metrics *filter_metrics(const Filter *filter)
{
    return filter->metrics;
}

TrackRecord *filter_track_record(const Filter *filter)
{
    return filter->track_record;
}

Policy *filter_policy(Filter *filter)
{
    HOLD(&filter->mutex);
    return policy_ref(filter->policy);
}

const char *filter_config_path(const Filter *filter)
{
    return filter->config_path;
}

Policy *filter_read_policy(Filter *filter, GError **error)
{
    g_autoptr(Policy) running = filter_policy(filter);
    g_autoptr(Policy) loaded = policy_load(filter->config_path, error);
    if (!loaded)
        return NULL;
    const char *fixed = settings_restart_reason(policy_settings(running), policy_settings(loaded));
    if (!fixed)
        return g_steal_pointer(&loaded);
    fail(error, EX_CONFIG, "%s: only a restart can change %s", filter->config_path, fixed);
    return NULL;
}

bool filter_reload(Filter *filter, GError **error)
{
    HOLD(&filter->reloading);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Policy) loaded = filter_read_policy(filter, &cause);
    if (loaded) {
        put_in_force(filter, loaded);
        g_message("reloaded %s", filter->config_path);
        return true;
    }
    g_warning("%s; the old settings stay in force", cause->message);
    return fail(error, cause->code, "%s; the old settings stay in force", cause->message);
}
