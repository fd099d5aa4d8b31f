#include "model/refit_scheduler.h"

#include "base/error.h"
#include "base/hold.h"
#include "bayes/ledger_weights.h"
#include "model/model_parts.h"
#include "model/refit.h"

#include <stdatomic.h>

enum {
    QUICK_REPORTS_MAX = 5000,
    RUNNING_MAX = 3, /* each refit holds a whole model in memory */
};

struct RefitScheduler {
    Models *models;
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
    if (totals_reports(&row->totals) == 0)
        return false;
    bool has_site_moved = row->id != site->id && ABS(site->changes - row->site_changes) >
                                                     totals_reports(&site->totals) / 2;
    return row->method != (int)method || has_site_moved ||
           drift_calls_for_refit(method, &row->totals, &row->drift);
}

static Method method_of(const RefitScheduler *scheduler)
{
    return writer_settings(scheduler->models->writer).method;
}

static void claim(RefitScheduler *scheduler, const char *model)
{
    HOLD(&scheduler->mutex);
    while (g_hash_table_contains(scheduler->running, model) ||
           g_hash_table_size(scheduler->running) >= RUNNING_MAX)
        g_cond_wait(&scheduler->changed, &scheduler->mutex);
    g_hash_table_add(scheduler->running, g_strdup(model));
}

static void release(RefitScheduler *scheduler, const char *model)
{
    HOLD(&scheduler->mutex);
    g_hash_table_remove(scheduler->running, model);
    g_cond_broadcast(&scheduler->changed);
}

static bool is_running(RefitScheduler *scheduler, const char *model)
{
    HOLD(&scheduler->mutex);
    return g_hash_table_contains(scheduler->running, model);
}

/* Sets `is_wanted` if the model is to be refitted now. */
static bool consider(RefitScheduler *scheduler, const char *model, RefitWhen when, bool *is_wanted,
                     GError **error)
{
    Db *db = store_read(scheduler->models->store, error);
    if (!db)
        return false;
    ModelRow row = model_row_find(db, model);
    ModelRow site = model_row_find(db, SITE_MODEL);
    *is_wanted = when == REFIT_ALWAYS ? totals_reports(&row.totals) > 0
                                      : is_due(&row, &site, method_of(scheduler));
    if (*is_wanted && when == REFIT_IF_DUE_AND_QUICK &&
        (totals_reports(&row.totals) > QUICK_REPORTS_MAX || is_running(scheduler, model))) {
        refit_in_background(scheduler->models, model);
        *is_wanted = false;
    }
    return store_end(scheduler->models->store, db, error);
}

static int refit_one(RefitScheduler *scheduler, const char *model, RefitWhen when, GError **error)
{
    bool is_wanted = false;
    if (!consider(scheduler, model, when, &is_wanted, error))
        return -1;
    if (!is_wanted)
        return 0;
    claim(scheduler, model);
    /* Whoever had the claim may have done the work. */
    bool succeeded =
        consider(scheduler, model, when == REFIT_ALWAYS ? when : REFIT_IF_DUE, &is_wanted, error) &&
        (!is_wanted || refit_model(scheduler->models, model, method_of(scheduler),
                                   &scheduler->is_stopping, error));
    release(scheduler, model);
    return succeeded ? is_wanted : -1;
}

static int refit_users(RefitScheduler *scheduler, RefitWhen when, GError **error)
{
    Db *db = store_read(scheduler->models->store, error);
    if (!db)
        return -1;
    g_autoptr(GArray) models = model_row_list(db);
    ModelRow site = model_row_find(db, SITE_MODEL);
    if (!store_end(scheduler->models->store, db, error))
        return -1;
    int total = 0;
    for (guint i = 0; i < models->len; i++) {
        const NamedModelRow *user = &g_array_index(models, NamedModelRow, i);
        if (is_site_model(user->name) ||
            (when != REFIT_ALWAYS && !is_due(&user->row, &site, method_of(scheduler))))
            continue;
        int count = refit_one(scheduler, user->name, when, error);
        if (count < 0)
            return -1;
        total += count;
    }
    return total;
}

int refit_now(Models *models, const char *model, RefitWhen when, GError **error)
{
    RefitScheduler *scheduler = models->scheduler;
    int count = refit_one(scheduler, model ? model : SITE_MODEL, when, error);
    if (count < 0 || (model && !is_site_model(model)))
        return count;
    if (model && when == REFIT_IF_DUE_AND_QUICK) {
        if (count > 0)
            refit_in_background(scheduler->models, NULL);
        return count;
    }
    int users = refit_users(scheduler, model ? REFIT_IF_DUE : when, error);
    return users < 0 ? -1 : count + users;
}

void refit_in_background(Models *models, const char *model)
{
    RefitScheduler *scheduler = models->scheduler;
    HOLD(&scheduler->mutex);
    if (model)
        g_hash_table_add(scheduler->scheduled, g_strdup(model));
    else
        scheduler->are_all_scheduled = true;
    g_cond_broadcast(&scheduler->changed);
}

/* Waits for work. Sets `model` to NULL for all. Returns false when it is time to stop. */
static bool take_scheduled(RefitScheduler *scheduler, char **model)
{
    HOLD(&scheduler->mutex);
    while (!scheduler->is_stopping && !scheduler->are_all_scheduled &&
           g_hash_table_size(scheduler->scheduled) == 0)
        g_cond_wait(&scheduler->changed, &scheduler->mutex);
    GHashTableIter first;
    g_hash_table_iter_init(&first, scheduler->scheduled);
    if (!scheduler->are_all_scheduled && g_hash_table_iter_next(&first, (void **)model, NULL))
        g_hash_table_iter_steal(&first);
    scheduler->are_all_scheduled = false;
    return !scheduler->is_stopping;
}

static void *refit_until_stopped(void *data)
{
    RefitScheduler *scheduler = data;
    for (;;) {
        g_autofree char *model = NULL;
        g_autoptr(GError) error = NULL;
        if (!take_scheduled(scheduler, &model))
            return NULL;
        if (refit_now(scheduler->models, model, REFIT_IF_DUE, &error) < 0 &&
            !scheduler->is_stopping)
            g_warning("a refit has to wait: %s", error->message);
    }
}

void refit_scheduler_start(Models *models, bool has_thread)
{
    RefitScheduler *scheduler = models->scheduler = g_new0(RefitScheduler, 1);
    scheduler->models = models;
    scheduler->running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scheduler->scheduled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scheduler->are_all_scheduled = true;
    if (has_thread)
        scheduler->thread = g_thread_new("refitter", refit_until_stopped, scheduler);
}

void refit_interrupt_all(Models *models)
{
    RefitScheduler *scheduler = models->scheduler;
    HOLD(&scheduler->mutex);
    scheduler->is_stopping = true;
    g_cond_broadcast(&scheduler->changed);
}

void refit_scheduler_stop(Models *models)
{
    RefitScheduler *scheduler = models->scheduler;
    refit_interrupt_all(models);
    if (scheduler->thread)
        g_thread_join(scheduler->thread);
    g_hash_table_unref(scheduler->running);
    g_hash_table_unref(scheduler->scheduled);
    g_free(scheduler);
}
