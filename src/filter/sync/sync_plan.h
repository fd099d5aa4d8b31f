/* Compares a mailbox's listing with what the daemon remembers of it, to find the messages that
 * `hamsift sync` must open. Any thread. */
#pragma once

#include "filter/sync/sync_policy.h"
#include "model/models.h"

typedef struct SyncListing {
    const char *model;
    const Sighting *sightings;
    size_t count;
    bool is_partial;              /* some of the mailbox could not be listed */
    bool is_dry_run;              /* nothing is to be written */
    int64_t assumed[LABEL_COUNT]; /* reports that a dry run would have made by now */
    bool is_rationed;             /* its writes count toward bayes.max_user_writes_mb */
} SyncListing;

/* Sets a situation for each sighting: the reason to open it, or SITUATION_NONE. If the memory is
 * full, it makes room by forgetting the messages that are no longer listed. */
bool sync_plan(Models *models, const SyncListing *listing, Situation *situations, GError **error);
