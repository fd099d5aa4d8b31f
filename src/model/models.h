/* The site's model and every user's: the database, a cache of its counts, the thread that writes
 * and the thread that refits. Any thread may call the functions of this folder's public headers.
 * A fault of the database gives EX_TEMPFAIL. */
#pragma once

#include "base/model_name.h"
#include "bayes/evidence.h"

typedef struct Models Models;

typedef struct ModelSettings {
    Method method;
    size_t cache_bytes;
    int64_t max_site_reports;
    int64_t max_user_reports;
    int max_user_writes_mb;
} ModelSettings;

/* Fails only if another daemon has the database. */
Models *models_open(const char *path, const ModelSettings *settings, GError **error);

/* Empty models that last until they are closed. They are for one thread, and so are never refitted
 * in the background. */
Models *models_open_in_memory(const ModelSettings *settings);

/* Finishes the writes that were submitted. No other thread may be in a call. */
void models_close(Models *models);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Models, models_close)

/* After a change of method, every model is refitted in the background. */
void models_configure(Models *models, const ModelSettings *settings);

/* Sets `evidence->own`, and for a user `evidence->site`, to the committed counts for
 * `evidence->tokens`. The site's counts from an earlier call on the same `evidence` are used again.
 * It never waits for a write. */
bool models_look_up(Models *models, const char *model, Evidence *evidence, GError **error);

typedef struct CacheUsage {
    uint64_t hits;
    uint64_t misses;
    size_t bytes;
} CacheUsage;

CacheUsage models_cache_usage(Models *models);

typedef struct DiskUsage {
    int64_t bytes;         /* of the database with its log */
    bool is_short_of_room; /* the disk has less than 5% and less than 1 GB free */
} DiskUsage;

DiskUsage models_disk_usage(Models *models);

/* Whether a report could be written now. Changes nothing. */
bool models_try_write(Models *models, GError **error);

/* A descriptor, for the caller to close, of a consistent copy of the database; or -1. */
int models_backup(Models *models, GError **error);
