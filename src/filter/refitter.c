#include "filter/refitter.h"

#include "base/error.h"
#include "base/hold.h"
#include "bayes/refit.h"
#include "filter/fitting.h"

#include <stdatomic.h>

enum {
    QUICK_REPORTS_MAX = 5000,
    RUNNING_MAX = 3, /* each refit holds a whole model in memory */
};

struct Refitter {
    Fitter fitter;
    atomic_int method;
    atomic_bool is_stopping;
    GThread *thread;

    GMutex mutex; /* guards the rest */
    GCond changed;
    GHashTable *running;   /* models */
    GHashTable *scheduled; /* models */
    bool are_all_scheduled;
};

/* A user's weights make up for what the site's model got wrong at the time. They are out of date
 * once as many of the site's reports have changed as half of what it now holds. */
static bool is_due(const ModelRow *row, const ModelRow *site, Method method)
{
    if (row->id == 0)
        return false;
    bool has_site_moved =
        row->id != site->id && ABS(site->changes - row->site_changes) > model_row_reports(site) / 2;
    return row->method != (int)method || has_site_moved ||
           refit_is_due(method, &row->totals, &row->drift);
}

static void claim(Refitter *refitter, const char *model)
{
    HOLD(&refitter->mutex);
    while (g_hash_table_contains(refitter->running, model) ||
           g_hash_table_size(refitter->running) >= RUNNING_MAX)
        g_cond_wait(&refitter->changed, &refitter->mutex);
    g_hash_table_add(refitter->running, g_strdup(model));
}

static void release(Refitter *refitter, const char *model)
{
    HOLD(&refitter->mutex);
    g_hash_table_remove(refitter->running, model);
    g_cond_broadcast(&refitter->changed);
}

static bool is_running(Refitter *refitter, const char *model)
{
    HOLD(&refitter->mutex);
    return g_hash_table_contains(refitter->running, model);
}

/* Sets `is_wanted` if the model is to be refitted now. */
static bool consider(Refitter *refitter, const char *model, RefitWhen when, bool *is_wanted,
                     GError **error)
{
    Db *db = store_read(refitter->fitter.store, error);
    if (!db)
        return false;
    ModelRow row = model_row_find(db, model);
    ModelRow site = model_row_find(db, SITE_MODEL);
    *is_wanted = when == REFIT_ALWAYS ? row.id != 0 : is_due(&row, &site, (Method)refitter->method);
    if (*is_wanted && when == REFIT_IF_DUE_AND_QUICK &&
        (model_row_reports(&row) > QUICK_REPORTS_MAX || is_running(refitter, model))) {
        refitter_schedule(refitter, model);
        *is_wanted = false;
    }
    return store_end(refitter->fitter.store, db, error);
}

static int refit_one(Refitter *refitter, const char *model, RefitWhen when, GError **error)
{
    bool is_wanted = false;
    if (!consider(refitter, model, when, &is_wanted, error))
        return -1;
    if (!is_wanted)
        return 0;
    claim(refitter, model);
    /* Whoever had the claim may have done the work. */
    bool succeeded =
        consider(refitter, model, when == REFIT_ALWAYS ? when : REFIT_IF_DUE, &is_wanted, error) &&
        (!is_wanted || fitting_run(&refitter->fitter, model, (Method)refitter->method, error));
    release(refitter, model);
    return succeeded ? is_wanted : -1;
}

static int refit_users(Refitter *refitter, RefitWhen when, GError **error)
{
    Db *db = store_read(refitter->fitter.store, error);
    if (!db)
        return -1;
    g_autoptr(GArray) models = model_row_list(db);
    ModelRow site = model_row_find(db, SITE_MODEL);
    if (!store_end(refitter->fitter.store, db, error))
        return -1;
    int total = 0;
    for (guint i = 0; i < models->len; i++) {
        const NamedModelRow *user = &g_array_index(models, NamedModelRow, i);
        if (is_site_model(user->name) ||
            (when != REFIT_ALWAYS && !is_due(&user->row, &site, (Method)refitter->method)))
            continue;
        int count = refit_one(refitter, user->name, when, error);
        if (count < 0)
            return -1;
        total += count;
    }
    return total;
}

int refitter_run(Refitter *refitter, const char *model, RefitWhen when, GError **error)
{
    int count = refit_one(refitter, model ? model : SITE_MODEL, when, error);
    if (count < 0 || (model && !is_site_model(model)))
        return count;
    if (model && when == REFIT_IF_DUE_AND_QUICK) {
        if (count > 0)
            refitter_schedule(refitter, NULL);
        return count;
    }
    int users = refit_users(refitter, model ? REFIT_IF_DUE : when, error);
    return users < 0 ? -1 : count + users;
}

void refitter_schedule(Refitter *refitter, const char *model)
{
    HOLD(&refitter->mutex);
    if (model)
        g_hash_table_add(refitter->scheduled, g_strdup(model));
    else
        refitter->are_all_scheduled = true;
    g_cond_broadcast(&refitter->changed);
}

/* Waits for work. Sets `model` to NULL for all. Returns false when it is time to stop. */
static bool take_scheduled(Refitter *refitter, char **model)
{
    HOLD(&refitter->mutex);
    while (!refitter->is_stopping && !refitter->are_all_scheduled &&
           g_hash_table_size(refitter->scheduled) == 0)
        g_cond_wait(&refitter->changed, &refitter->mutex);
    GHashTableIter first;
    g_hash_table_iter_init(&first, refitter->scheduled);
    if (!refitter->are_all_scheduled && g_hash_table_iter_next(&first, (void **)model, NULL))
        g_hash_table_iter_steal(&first);
    refitter->are_all_scheduled = false;
    return !refitter->is_stopping;
}

static void *refit_until_stopped(void *data)
{
    Refitter *refitter = data;
    for (;;) {
        g_autofree char *model = NULL;
        g_autoptr(GError) error = NULL;
        if (!take_scheduled(refitter, &model))
            return NULL;
        if (refitter_run(refitter, model, REFIT_IF_DUE, &error) < 0 && !refitter->is_stopping)
            g_warning("a refit has to wait: %s", error->message);
    }
}

Refitter *refitter_start(Store *store, Cache *cache, Writer *writer, Method method)
{
    Refitter *refitter = g_new0(Refitter, 1);
    refitter->fitter = (Fitter){store, cache, writer, &refitter->is_stopping};
    refitter->method = (int)method;
    refitter->running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    refitter->scheduled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    refitter->are_all_scheduled = true;
    refitter->thread = g_thread_new("refitter", refit_until_stopped, refitter);
    return refitter;
}

void refitter_interrupt(Refitter *refitter)
{
    HOLD(&refitter->mutex);
    refitter->is_stopping = true;
    g_cond_broadcast(&refitter->changed);
}

void refitter_stop(Refitter *refitter)
{
    refitter_interrupt(refitter);
    g_thread_join(refitter->thread);
    g_hash_table_unref(refitter->running);
    g_hash_table_unref(refitter->scheduled);
    g_free(refitter);
}

void refitter_set_method(Refitter *refitter, Method method)
{
    refitter->method = (int)method;
}
