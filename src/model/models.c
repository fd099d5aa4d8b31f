#include "model/models.h"

#include "model/model_parts.h"
#include "model/refits/refit_scheduler.h"

/* Takes `store`. */
static Models *start(Store *store, const ModelSettings *settings, bool refits_in_background,
                     GError **error)
{
    Cache *cache = cache_new(store);
    cache_set_size(cache, settings->cache_bytes);
    Writer *writer = writer_start(store, cache, settings, error);
    if (!writer) {
        cache_free(cache);
        store_free(store);
        return NULL;
    }
    Models *models = g_new(Models, 1);
    *models = (Models){store, cache, .writer = writer};
    refit_scheduler_start(models, refits_in_background);
    return models;
}

Models *models_open(const char *path, const ModelSettings *settings, GError **error)
{
    return start(store_new(path), settings, true, error);
}

Models *models_open_in_memory(const ModelSettings *settings)
{
    return start(store_new_in_memory(), settings, false, NULL);
}

void models_close(Models *models)
{
    refit_scheduler_stop(models);
    writer_stop(models->writer);
    cache_free(models->cache);
    store_free(models->store);
    g_free(models);
}

void models_configure(Models *models, const ModelSettings *settings)
{
    Method earlier = writer_settings(models->writer).method;
    cache_set_size(models->cache, settings->cache_bytes);
    writer_configure(models->writer, settings);
    if (settings->method != earlier)
        refit_in_background(models, NULL);
}

bool models_look_up(Models *models, const char *model, Evidence *evidence, GError **error)
{
    ModelCounts *site =
        evidence->site ? g_steal_pointer(&evidence->site) : g_steal_pointer(&evidence->own);
    evidence_clear(evidence);
    if (!site && !(site = cache_look_up(models->cache, SITE_MODEL, evidence->tokens, error)))
        return false;
    if (is_site_model(model)) {
        evidence->own = site;
        return true;
    }
    evidence->site = site;
    evidence->own = cache_look_up(models->cache, model, evidence->tokens, error);
    return evidence->own != NULL;
}

CacheUsage models_cache_usage(Models *models)
{
    return cache_usage(models->cache);
}

DiskUsage models_disk_usage(Models *models)
{
    return (DiskUsage){store_size(models->store), store_is_short_of_room(models->store)};
}

static void try_write(Batch *batch, void *data G_GNUC_UNUSED)
{
    db_try_write(batch_db(batch));
}

bool models_try_write(Models *models, GError **error)
{
    return writer_run(models->writer, try_write, NULL, error);
}

int models_backup(Models *models, GError **error)
{
    return store_backup(models->store, error);
}
