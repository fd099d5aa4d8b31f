#include "model/day_counts.h"

#include "base/locking.h"
#include "base/protocol.h"
#include "model/model_parts.h"

#include <time.h>

#define SAVE_INTERVAL (5 * G_TIME_SPAN_SECOND)

enum { SECONDS_PER_DAY = 24 * 60 * 60 };

/* What is to be added to one stored count. */
typedef struct Addend {
    int day;
    char *model;
    int counter;
    int64_t amount; /* no part of the key */
} Addend;

struct DayCounts {
    Models *models;
    GThread *thread;
    GMutex saving; /* held while addends are neither in `unsaved` nor in the database */

    GMutex mutex; /* guards the rest */
    GCond stop;
    bool is_stopping;
    GHashTable *unsaved; /* a set of Addend */
};

static guint addend_hash(const void *data)
{
    const Addend *addend = data;
    return g_str_hash(addend->model) * 31 + (guint)addend->day * 64 + (guint)addend->counter;
}

static gboolean addend_equal(const void *first, const void *second)
{
    const Addend *a = first;
    const Addend *b = second;
    return a->day == b->day && a->counter == b->counter && g_str_equal(a->model, b->model);
}

static void addend_free(void *addend)
{
    g_free(((Addend *)addend)->model);
    g_free(addend);
}

static GHashTable *addends_new(void)
{
    return g_hash_table_new_full(addend_hash, addend_equal, addend_free, NULL);
}

int day_counts_today(void)
{
    time_t now = time(NULL);
    struct tm local;
    localtime_r(&now, &local);
    return (int)((now + local.tm_gmtoff) / SECONDS_PER_DAY);
}

static void gather(DayCounts *counts, const Addend *addend)
{
    HOLD(&counts->mutex);
    Addend *known = g_hash_table_lookup(counts->unsaved, addend);
    if (known) {
        known->amount += addend->amount;
        return;
    }
    Addend *copy = g_memdup2(addend, sizeof *addend);
    copy->model = g_strdup(addend->model);
    g_hash_table_add(counts->unsaved, copy);
}

void day_counts_add(DayCounts *counts, int day, const char *model, int counter, int change)
{
    gather(counts, &(Addend){day, (char *)model, counter, change});
}

static void write_addends(Batch *batch, void *addends)
{
    for (const GList *link = addends; link; link = link->next) {
        const Addend *addend = link->data;
        Digest key = digest_of_text(addend->model);
        day_table_add(batch_db(batch), addend->day, &key, addend->counter, addend->amount);
    }
    day_table_expire(batch_db(batch), day_counts_today() - PROTOCOL_DAYS_MAX + 1);
}

/* After a failure the addends wait for the next try. */
static void save(DayCounts *counts)
{
    g_mutex_lock(&counts->saving);
    g_mutex_lock(&counts->mutex);
    g_autoptr(GHashTable) taken = counts->unsaved;
    counts->unsaved = addends_new();
    g_mutex_unlock(&counts->mutex);
    g_autoptr(GList) addends = g_hash_table_get_keys(taken);
    if (addends && !writer_run(counts->models->writer, write_addends, addends, NULL))
        for (const GList *link = addends; link; link = link->next)
            gather(counts, link->data);
    g_mutex_unlock(&counts->saving);
}

/* Returns false if it is time to stop. */
static bool pause_between_saves(DayCounts *counts)
{
    HOLD(&counts->mutex);
    int64_t deadline = g_get_monotonic_time() + SAVE_INTERVAL;
    while (!counts->is_stopping && g_cond_wait_until(&counts->stop, &counts->mutex, deadline))
        continue;
    return !counts->is_stopping;
}

static void *save_until_stopped(void *counts)
{
    while (pause_between_saves(counts))
        save(counts);
    save(counts);
    return NULL;
}

DayCounts *day_counts_start(Models *models)
{
    DayCounts *counts = g_new(DayCounts, 1);
    *counts = (DayCounts){models, .unsaved = addends_new()};
    counts->thread = g_thread_new("day counts", save_until_stopped, counts);
    return counts;
}

void day_counts_stop(DayCounts *counts)
{
    g_mutex_lock(&counts->mutex);
    counts->is_stopping = true;
    g_cond_signal(&counts->stop);
    g_mutex_unlock(&counts->mutex);
    g_thread_join(counts->thread);
    g_hash_table_unref(counts->unsaved);
    g_free(counts);
}

static void visit_unsaved(DayCounts *counts, const char *model, int first_day, int last_day,
                          DayVisitor *visit, void *context)
{
    HOLD(&counts->mutex);
    g_autoptr(GList) addends = g_hash_table_get_keys(counts->unsaved);
    for (const GList *link = addends; link; link = link->next) {
        const Addend *addend = link->data;
        if (addend->day >= first_day && addend->day <= last_day &&
            (!model || g_str_equal(model, addend->model)))
            visit(context, addend->day, addend->model, addend->counter, addend->amount);
    }
}

bool day_counts_visit(DayCounts *counts, const char *model, int first_day, int last_day,
                      DayVisitor *visit, void *context, GError **error)
{
    HOLD(&counts->saving);
    Db *db = store_read(counts->models->store, error);
    if (!db)
        return false;
    Digest key = digest_of_text(model ? model : "");
    for (int day = first_day; day <= last_day; day++)
        day_table_visit(db, day, model ? &key : NULL, visit, context);
    visit_unsaved(counts, model, first_day, last_day, visit, context);
    return store_end(counts->models->store, db, error);
}

static gboolean is_of_model(void *addend, void *value G_GNUC_UNUSED, void *model)
{
    return g_str_equal(((Addend *)addend)->model, model);
}

void day_counts_forget(DayCounts *counts, const char *model)
{
    g_mutex_lock(&counts->saving);
    g_mutex_lock(&counts->mutex);
    g_hash_table_foreach_remove(counts->unsaved, is_of_model, (void *)model);
    g_mutex_unlock(&counts->mutex);
    g_mutex_unlock(&counts->saving);
}
