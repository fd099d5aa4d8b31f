#include "model/writing/writer.h"

#include "base/error.h"
#include "base/locking.h"

#include <malloc.h>
#include <sys/eventfd.h>

enum {
    BATCH_JOBS_MAX = 2048,
    BATCH_TIME_MAX = 500 * G_TIME_SPAN_MILLISECOND,
    UNATTENDED_MAX = 1000,
    UPKEEP_INTERVAL = G_TIME_SPAN_SECOND,
};

struct Writer {
    Store *store;
    Cache *cache;
    WriteRation *ration;
    GThread *thread;
    char *fault; /* the last that was logged, until it is gone */

    GMutex mutex; /* guards the rest, and each job's `is_done` */
    ModelSettings settings;
    GCond work;
    GCond done;
    int bell;
    GQueue lanes;    /* those with jobs, in turn */
    Lane unattended; /* jobs that nobody waits for */
    size_t waiting_jobs;
    bool is_awaited; /* a client is waiting for the open batch to commit */
    bool is_stopping;
};

/* Logs a fault when it begins and when it ends, not each time that it is met. */
static bool tend(Writer *writer, GError **error)
{
    bool reopened;
    g_autoptr(GError) cause = NULL;
    bool usable = store_tend(writer->store, &reopened, &cause);
    if (reopened)
        cache_clear(writer->cache);
    if (usable && writer->fault)
        g_message("the database is open again");
    else if (!usable && g_strcmp0(writer->fault, cause->message) != 0)
        g_warning("%s; mail passes unscanned until that is mended", cause->message);
    g_free(writer->fault);
    writer->fault = usable ? NULL : g_strdup(cause->message);
    return usable || fail(error, EX_TEMPFAIL, "%s", cause->message);
}

static Job *take_turn(Writer *writer)
{
    Lane *lane = g_queue_pop_head(&writer->lanes);
    writer->waiting_jobs -= lane != NULL;
    if (lane && lane->jobs.length > 1)
        g_queue_push_tail(&writer->lanes, lane);
    return lane ? g_queue_pop_head(&lane->jobs) : NULL;
}

/* The next job for the open batch, or NULL if it is time to commit. */
static Job *next_in_batch(Writer *writer, bool may_linger, int64_t deadline)
{
    HOLD(&writer->mutex);
    while (g_queue_is_empty(&writer->lanes) && may_linger && !writer->is_awaited &&
           !writer->is_stopping && g_cond_wait_until(&writer->work, &writer->mutex, deadline))
        continue;
    Lane *lane = g_queue_peek_head(&writer->lanes);
    const Job *next = lane ? g_queue_peek_head(&lane->jobs) : NULL;
    if (next && !next->is_alone && g_get_monotonic_time() < deadline)
        return take_turn(writer);
    return NULL;
}

static void finish(Writer *writer, GPtrArray *jobs, const GError *error)
{
    HOLD(&writer->mutex);
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        if (job->free_data) {
            g_clear_error(&job->error);
            job->free_data(job->data);
            continue;
        }
        if (error && !job->error)
            job->error = g_error_copy(error);
        job->is_done = true;
    }
    writer->is_awaited = false;
    g_cond_broadcast(&writer->done);
    if (writer->bell >= 0 && !error)
        eventfd_write(writer->bell, 1);
}

/* NULL if nothing can be written now, whatever the job. */
static Batch *begin(Writer *writer, GError **error)
{
    if (!tend(writer, error))
        return NULL;
    ModelSettings settings = writer_settings(writer);
    Batch *batch = batch_begin(writer->store, writer->cache, writer->ration, &settings);
    if (!db_has_failed(batch_db(batch)))
        return batch;
    batch_commit(batch, error);
    return NULL;
}

static void run_job(Batch *batch, Job *job)
{
    g_clear_error(&job->error);
    if (batch && !db_has_failed(batch_db(batch)))
        job->run(batch, job->data);
}

/* Takes out of `jobs` those for the same model as the first. */
static GPtrArray *take_first_model(GPtrArray *jobs)
{
    const char *model = ((const Job *)jobs->pdata[0])->model;
    GPtrArray *taken = g_ptr_array_new();
    guint kept = 0;
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        if (g_strcmp0(job->model, model) == 0)
            g_ptr_array_add(taken, job);
        else
            jobs->pdata[kept++] = job;
    }
    g_ptr_array_set_size(jobs, (int)kept);
    return taken;
}

/* The transaction of `jobs` has failed with `cause`, which may be one model's alone: its counts are
 * damaged, or its bulk does not fit on the disk. So each model gets a transaction of its own. */
static void run_apart(Writer *writer, GPtrArray *jobs, const GError *cause)
{
    for (bool is_first = true; jobs->len > 0; is_first = false) {
        g_autoptr(GPtrArray) own = take_first_model(jobs);
        if (is_first && jobs->len == 0) {
            finish(writer, own, cause);
            return;
        }
        g_autoptr(GError) error = NULL;
        Batch *batch = begin(writer, &error);
        if (!batch) {
            finish(writer, own, error);
            finish(writer, jobs, error);
            return;
        }
        for (guint i = 0; i < own->len; i++)
            run_job(batch, own->pdata[i]);
        batch_commit(batch, &error);
        finish(writer, own, error);
    }
}

static void run_batch(Writer *writer, Job *job)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    Batch *batch = begin(writer, &error);
    int64_t deadline = g_get_monotonic_time() + BATCH_TIME_MAX;
    bool may_linger = true;
    while (job) {
        g_ptr_array_add(jobs, job);
        run_job(batch, job);
        /* A single report must not wait long for the end of another client's bulk training. */
        if (!job->is_patient && may_linger && batch)
            deadline = MIN(deadline, g_get_monotonic_time() + BATCH_TIME_MAX / 50);
        may_linger &= job->is_patient;
        bool is_full =
            job->is_alone || jobs->len == BATCH_JOBS_MAX || (batch && batch_is_full(batch));
        job = is_full ? NULL : next_in_batch(writer, may_linger, deadline);
    }
    if (batch && !batch_commit(batch, &error))
        run_apart(writer, jobs, error);
    else
        finish(writer, jobs, error);
}

static void *write_until_stopped(void *data)
{
    Writer *writer = data;
    for (bool has_worked = false;;) {
        g_mutex_lock(&writer->mutex);
        int64_t upkeep = g_get_monotonic_time() + UPKEEP_INTERVAL;
        while (g_queue_is_empty(&writer->lanes) && !writer->is_stopping &&
               g_cond_wait_until(&writer->work, &writer->mutex, upkeep))
            continue;
        Job *job = take_turn(writer);
        bool is_stopping = writer->is_stopping;
        g_mutex_unlock(&writer->mutex);
        if (job) {
            run_batch(writer, job);
            store_checkpoint(writer->store);
        } else if (is_stopping) {
            return NULL;
        } else if (tend(writer, NULL)) {
            store_rest(writer->store);
            write_ration_tidy(writer->ration);
            if (has_worked)
                malloc_trim(0); /* bulk training and refits leave much memory free */
        }
        has_worked = job != NULL;
    }
}

Writer *writer_start(Store *store, Cache *cache, const ModelSettings *settings, GError **error)
{
    bool reopened;
    g_autoptr(GError) cause = NULL;
    if (!store_tend(store, &reopened, &cause) && cause->code == EX_UNAVAILABLE) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    Writer *writer = g_new0(Writer, 1);
    writer->store = store;
    writer->cache = cache;
    writer->ration = write_ration_new();
    writer->settings = *settings;
    writer->bell = -1;
    if (cause)
        tend(writer, NULL);
    writer->thread = g_thread_new("writer", write_until_stopped, writer);
    return writer;
}

void writer_stop(Writer *writer)
{
    g_mutex_lock(&writer->mutex);
    writer->is_stopping = true;
    g_cond_signal(&writer->work);
    g_mutex_unlock(&writer->mutex);
    g_thread_join(writer->thread);
    write_ration_free(writer->ration);
    g_free(writer->fault);
    g_free(writer);
}

void writer_configure(Writer *writer, const ModelSettings *settings)
{
    HOLD(&writer->mutex);
    writer->settings = *settings;
}

ModelSettings writer_settings(Writer *writer)
{
    HOLD(&writer->mutex);
    return writer->settings;
}

void writer_set_bell(Writer *writer, int bell)
{
    HOLD(&writer->mutex);
    writer->bell = bell;
}

static void enqueue(Writer *writer, Lane *lane, Job *job)
{
    if (g_queue_is_empty(&lane->jobs))
        g_queue_push_tail(&writer->lanes, lane);
    g_queue_push_tail(&lane->jobs, job);
    writer->waiting_jobs++;
    g_cond_signal(&writer->work);
}

void writer_submit(Writer *writer, Lane *lane, Job *job)
{
    HOLD(&writer->mutex);
    enqueue(writer, lane, job);
}

void writer_submit_and_leave(Writer *writer, Job *job)
{
    HOLD(&writer->mutex);
    if (writer->unattended.jobs.length < UNATTENDED_MAX)
        enqueue(writer, &writer->unattended, job);
    else
        job->free_data(job->data);
}

size_t writer_waiting_jobs(Writer *writer)
{
    HOLD(&writer->mutex);
    return writer->waiting_jobs;
}

bool writer_has_done(Writer *writer, const Job *job)
{
    HOLD(&writer->mutex);
    return job->is_done;
}

bool writer_wait(Writer *writer, Job *job, GError **error)
{
    HOLD(&writer->mutex);
    while (!job->is_done) {
        writer->is_awaited = true;
        g_cond_signal(&writer->work);
        g_cond_wait(&writer->done, &writer->mutex);
    }
    if (!job->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&job->error));
    return false;
}

bool writer_run(Writer *writer, void (*run)(Batch *batch, void *data), void *data, GError **error)
{
    Job job = {run, data, .is_alone = true};
    Lane lane = {0};
    writer_submit(writer, &lane, &job);
    return writer_wait(writer, &job, error);
}
