/* What `Models` is made of. Private to this folder. */
#pragma once

#include "model/cache.h"
#include "model/writing/writer.h"

#include <stdatomic.h>

typedef struct RefitScheduler RefitScheduler;

struct Models {
    Store *store;
    Cache *cache;
    Writer *writer;
    RefitScheduler *scheduler;
    atomic_size_t backlog; /* see learning_backlog */
};

/* Sets `models->scheduler`. With `has_thread` it starts the background thread, which first looks
 * for models that are due, and waits a few seconds for that. */
void refit_scheduler_start(Models *models, bool has_thread);
void refit_scheduler_stop(Models *models);
