#include "filter/filter.h"

#include "base/error.h"
#include "base/hold.h"
#include "tokens/tokenizer.h"

static void put_in_force(Filter *filter, Policy *policy)
{
    const Settings *settings = policy_settings(policy);
    const GPtrArray *warnings = policy_warnings(policy);
    for (guint i = 0; i < warnings->len; i++)
        g_warning("%s", (const char *)warnings->pdata[i]);
    cache_set_size(filter->cache, (size_t)settings->cache_mb * 1024 * 1024);
    writer_set_method(filter->writer, (Method)settings->method);
    g_mutex_lock(&filter->mutex);
    Policy *replaced = filter->policy;
    filter->policy = policy_ref(policy);
    g_mutex_unlock(&filter->mutex);
    g_clear_pointer(&replaced, policy_unref);
}

Filter *filter_start(const char *config_path, Policy *policy, GError **error)
{
    const Settings *settings = policy_settings(policy);
    Store *store = store_new(settings->database);
    Cache *cache = cache_new(store);
    Writer *writer = writer_start(store, cache, error);
    if (!writer) {
        cache_free(cache);
        store_free(store);
        return NULL;
    }
    tokenizer_init();
    Filter *filter = g_new(Filter, 1);
    *filter = (Filter){store, cache, writer, .metrics = metrics_new(),
                       .config_path = g_canonicalize_filename(config_path, NULL)};
    put_in_force(filter, policy);
    filter->scheduler = refit_scheduler_start(store, cache, writer, (Method)settings->method);
    return filter;
}

void filter_stop(Filter *filter)
{
    refit_scheduler_stop(filter->scheduler);
    writer_stop(filter->writer);
    cache_free(filter->cache);
    store_free(filter->store);
    metrics_free(filter->metrics);
    policy_unref(filter->policy);
    g_free(filter->config_path);
    g_free(filter);
}

Policy *filter_policy(Filter *filter)
{
    HOLD(&filter->mutex);
    return policy_ref(filter->policy);
}

static bool reload(Filter *filter, GError **error)
{
    g_autoptr(Policy) running = filter_policy(filter);
    g_autoptr(Policy) loaded = policy_load(filter->config_path, error);
    if (!loaded)
        return false;
    const Settings *settings = policy_settings(loaded);
    const char *fixed = settings_restart_reason(policy_settings(running), settings);
    if (fixed)
        return fail(error, EX_CONFIG, "%s: only a restart can change %s", filter->config_path,
                    fixed);
    put_in_force(filter, loaded);
    if (settings->method != policy_settings(running)->method) {
        refit_scheduler_set_method(filter->scheduler, (Method)settings->method);
        refit_scheduler_schedule(filter->scheduler, NULL);
    }
    return true;
}

bool filter_reload(Filter *filter, GError **error)
{
    HOLD(&filter->reloading);
    g_autoptr(GError) cause = NULL;
    if (reload(filter, &cause)) {
        g_message("reloaded %s", filter->config_path);
        return true;
    }
    g_warning("%s; the old settings stay in force", cause->message);
    return fail(error, cause->code, "%s; the old settings stay in force", cause->message);
}
