/* What the daemon remembers for `hamsift sync`, so that a run opens only what is new and brings
 * back nothing that was forgotten. */
#pragma once

#include "base/sighting.h"
#include "model/models.h"
#include "model/writing/job.h"

typedef struct SyncMemory {
    GArray *notes;   /* each SyncNote, in order of key */
    GArray *reports; /* each Report, in order of digest */
} SyncMemory;

void sync_memory_clear(SyncMemory *memory);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SyncMemory, sync_memory_clear)

bool sync_memory_read(Models *models, const char *model, SyncMemory *memory, GError **error);

/* Where a model stands on one message. */
typedef enum Standing {
    STANDING_NONE,
    STANDING_REPORTED,
    STANDING_FORGOTTEN, /* by someone's `forget`, and not reported since */
} Standing;

bool sync_memory_standing(Models *models, const char *model, const Digest *digest,
                          Standing *standing, GError **error);

/* Deletes the notes with these `keys`, which are int64_t, and saves each SyncNote of `notes`. Also
 * drops inferred reports if a refit has taken the model past its limit. Writes nothing if there is
 * nothing to do. With `is_rationed`, fails if the model has used up its ration of writes. */
bool sync_memory_tidy(Models *models, const char *model, const GArray *keys, const GArray *notes,
                      bool is_rationed, GError **error);

bool sync_memory_record_run(Models *models, const char *model, int64_t failures, GError **error);
bool sync_memory_latest_run(Models *models, SyncRun *run, GError **error);

/* These two are for the jobs of this folder. */
void sync_memory_note(Batch *batch, const char *model, const SyncNote *note);
void sync_memory_note_forgotten(Batch *batch, const char *model, const Digest *digest);
