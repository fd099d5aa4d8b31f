#include "model/refits/refit_scheduler.h"

#include "base/error.h"
#include "base/locking.h"
#include "bayes/ledger_weights.h"
#include "model/model_parts.h"
#include "model/refits/refit.h"

#include <stdatomic.h>

enum {
    QUICK_REPORTS_MAX = 5000,
    QUICK_TOKENS_MAX = 1000 * QUICK_REPORTS_MAX,
    FIRST_RETRY_DELAY = G_TIME_SPAN_SECOND,
    START_DELAY_MAX = 5 * G_TIME_SPAN_SECOND,
    RETRY_DELAY_MAX = 10 * G_TIME_SPAN_MINUTE,
};

typedef enum Size { SIZE_QUICK, SIZE_LONG, SIZE_COUNT } Size;

/* Each refit holds a whole model in memory. Quick ones have places of their own, because a report
 * may be waiting for one. */
static const unsigned running_max[SIZE_COUNT] = {[SIZE_QUICK] = 3, [SIZE_LONG] = 2};

struct RefitScheduler {
    Models *models;
    atomic_bool is_stopping;
    GThread *thread;

    GMutex mutex; /* guards the rest */
    GCond changed;
    GHashTable *running; /* models */
    unsigned running_count[SIZE_COUNT];
    GHashTable *scheduled; /* models */
    bool are_all_scheduled;
    bool has_swept;      /* every model has been looked at once */
    int64_t retry_at;    /* when to look at all models again after a failure; otherwise 0 */
    int64_t retry_delay; /* doubles until that succeeds */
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

static Size size_of(const ModelRow *row)
{
    bool is_long =
        totals_reports(&row->totals) > QUICK_REPORTS_MAX || row->size.tokens > QUICK_TOKENS_MAX;
    return is_long ? SIZE_LONG : SIZE_QUICK;
}

static void claim(RefitScheduler *scheduler, const char *model, Size size)
{
    HOLD(&scheduler->mutex);
    while (g_hash_table_contains(scheduler->running, model) ||
           scheduler->running_count[size] >= running_max[size])
        g_cond_wait(&scheduler->changed, &scheduler->mutex);
    g_hash_table_add(scheduler->running, g_strdup(model));
    scheduler->running_count[size]++;
}

static void release(RefitScheduler *scheduler, const char *model, Size size)
{
    HOLD(&scheduler->mutex);
    g_hash_table_remove(scheduler->running, model);
    scheduler->running_count[size]--;
    g_cond_broadcast(&scheduler->changed);
}

static bool is_running(RefitScheduler *scheduler, const char *model)
{
    HOLD(&scheduler->mutex);
    return g_hash_table_contains(scheduler->running, model);
}

static void retry_later(RefitScheduler *scheduler)
{
    HOLD(&scheduler->mutex);
    if (scheduler->retry_at != 0)
        return;
    scheduler->retry_delay = CLAMP(2 * scheduler->retry_delay, FIRST_RETRY_DELAY, RETRY_DELAY_MAX);
    scheduler->retry_at = g_get_monotonic_time() + scheduler->retry_delay;
    g_cond_broadcast(&scheduler->changed);
}

/* Whether the model is to be refitted now. If so, `size` is set. */
static bool is_wanted(RefitScheduler *scheduler, const char *model, RefitWhen when, Size *size,
                      GError **error)
{
    Db *db = store_read(scheduler->models->store, error);
    if (!db)
        return false;
    ModelRow row = model_row_find(db, model);
    ModelRow site = model_row_find(db, SITE_MODEL);
    if (!store_end(scheduler->models->store, db, error))
        return false;
    if (when == REFIT_ALWAYS ? totals_reports(&row.totals) == 0
                             : !is_due(&row, &site, method_of(scheduler)))
        return false;
    *size = size_of(&row);
    if (when != REFIT_IF_DUE_AND_QUICK || (*size == SIZE_QUICK && !is_running(scheduler, model)))
        return true;
    refit_in_background(scheduler->models, model);
    return false;
}

/* A run of refits. It goes on past a model that fails, but not while nothing can be written. */
typedef struct Sweep {
    RefitScheduler *scheduler;
    int refitted;
    GError *error; /* the first */
    bool is_hopeless;
} Sweep;

static void refit_one(Sweep *sweep, const char *model, RefitWhen when)
{
    RefitScheduler *scheduler = sweep->scheduler;
    if (sweep->is_hopeless)
        return;
    g_autoptr(GError) error = NULL;
    Size size;
    if (is_wanted(scheduler, model, when, &size, &error)) {
        claim(scheduler, model, size);
        /* Another thread may have refitted the model while this one waited. */
        if (is_wanted(scheduler, model, when == REFIT_ALWAYS ? when : REFIT_IF_DUE, &(Size){0},
                      &error))
            sweep->refitted += refit_model(scheduler->models, model, method_of(scheduler),
                                           &scheduler->is_stopping, &error);
        release(scheduler, model, size);
    }
    if (!error)
        return;
    sweep->is_hopeless = scheduler->is_stopping || !models_try_write(scheduler->models, NULL);
    if (!sweep->error)
        g_propagate_prefixed_error(&sweep->error, g_steal_pointer(&error),
                                   "the model of %s: ", model_title(model));
}

static void refit_users(Sweep *sweep, RefitWhen when)
{
    Store *store = sweep->scheduler->models->store;
    GError **error = sweep->error ? NULL : &sweep->error;
    Db *db = store_read(store, error);
    if (!db)
        return;
    g_autoptr(GArray) models = model_row_list(db);
    ModelRow site = model_row_find(db, SITE_MODEL);
    if (!store_end(store, db, error))
        return;
    for (guint i = 0; i < models->len; i++) {
        const NamedModelRow *user = &g_array_index(models, NamedModelRow, i);
        if (!is_site_model(user->name) &&
            (when == REFIT_ALWAYS || is_due(&user->row, &site, method_of(sweep->scheduler))))
            refit_one(sweep, user->name, when);
    }
}

int refit_now(Models *models, const char *model, RefitWhen when, GError **error)
{
    Sweep sweep = {.scheduler = models->scheduler};
    refit_one(&sweep, model ? model : SITE_MODEL, when);
    if (!model)
        refit_users(&sweep, when);
    else if (is_site_model(model) && when != REFIT_IF_DUE_AND_QUICK)
        refit_users(&sweep, REFIT_IF_DUE);
    else if (is_site_model(model) && sweep.refitted > 0)
        refit_in_background(models, NULL);
    if (!sweep.error)
        return sweep.refitted;
    retry_later(models->scheduler);
    g_propagate_error(error, sweep.error);
    return -1;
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
    while (!scheduler->is_stopping) {
        if (scheduler->are_all_scheduled ||
            (scheduler->retry_at != 0 && scheduler->retry_at <= g_get_monotonic_time())) {
            scheduler->are_all_scheduled = false;
            scheduler->retry_at = 0;
            return true;
        }
        GHashTableIter first;
        g_hash_table_iter_init(&first, scheduler->scheduled);
        if (g_hash_table_iter_next(&first, (void **)model, NULL)) {
            g_hash_table_iter_steal(&first);
            return true;
        }
        if (scheduler->retry_at != 0)
            g_cond_wait_until(&scheduler->changed, &scheduler->mutex, scheduler->retry_at);
        else
            g_cond_wait(&scheduler->changed, &scheduler->mutex);
    }
    return false;
}

static void *refit_until_stopped(void *data)
{
    RefitScheduler *scheduler = data;
    g_autofree char *fault = NULL; /* the last that was logged, until it is gone */
    for (;;) {
        g_autofree char *model = NULL;
        g_autoptr(GError) error = NULL;
        if (!take_scheduled(scheduler, &model))
            return NULL;
        refit_now(scheduler->models, model, REFIT_IF_DUE, &error);
        HOLD(&scheduler->mutex);
        scheduler->has_swept = true;
        g_cond_broadcast(&scheduler->changed);
        if (error && !scheduler->is_stopping && g_strcmp0(fault, error->message) != 0) {
            g_warning("a refit has to wait: %s", error->message);
            g_free(fault);
            fault = g_strdup(error->message);
        } else if (!error && !model) {
            g_clear_pointer(&fault, g_free);
            scheduler->retry_delay = 0;
        }
    }
}

void refit_scheduler_start(Models *models, bool has_thread)
{
    RefitScheduler *scheduler = models->scheduler = g_new0(RefitScheduler, 1);
    scheduler->models = models;
    scheduler->running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scheduler->scheduled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scheduler->are_all_scheduled = true;
    if (!has_thread)
        return;
    scheduler->thread = g_thread_new("refitter", refit_until_stopped, scheduler);
    /* After an upgrade, or a change of method, models score worse until they are refitted. */
    int64_t deadline = g_get_monotonic_time() + START_DELAY_MAX;
    HOLD(&scheduler->mutex);
    while (!scheduler->has_swept &&
           g_cond_wait_until(&scheduler->changed, &scheduler->mutex, deadline))
        continue;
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
