/* Work for the thread that writes. Code outside model/ only provides these structures, filled
 * with zeros. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Batch Batch;

typedef struct Job {
    /* Runs on the writer's thread. To fail, it fails the batch's transaction, or sets `error` and
     * changes nothing. It runs again if it has shared a failed transaction with another model's. */
    void (*run)(Batch *batch, void *data);
    void *data;
    const char *model;        /* the model that it changes; unused if `is_alone` */
    GDestroyNotify free_data; /* for a job that nobody waits for */
    bool is_patient;          /* more will follow, so the commit may wait for them */
    bool is_alone;            /* gets a transaction to itself */

    /* Only the writer uses these. */
    bool is_done;
    GError *error;
} Job;

/* A lane is one client's waiting jobs, all zero at first. They run in order, and lanes take turns,
 * so that no client waits for the whole of another's bulk training. */
typedef struct Lane {
    GQueue jobs; /* the writer's */
} Lane;
