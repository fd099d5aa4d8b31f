/* What is remembered for `hamsift sync`: the messages that it has opened, those that it must not
 * learn again, and how its runs ended. These rows belong to this host alone. `model` is the
 * digest_of_text of a model's name, since a user can have such rows and no model. A model keeps
 * about SIGHTINGS_MAX notes at most, and as many forgotten messages. */
#pragma once

#include "base/sighting.h"
#include "store/db.h"

/* Every SyncNote of the model, in order of key. */
GArray *sync_notes_list(Db *db, const Digest *model);

void sync_notes_save(Db *db, const Digest *model, const SyncNote *note);
void sync_notes_delete(Db *db, const Digest *model, int64_t key);

void sync_forgotten_save(Db *db, const Digest *model, const Digest *message);
bool sync_forgotten_has(Db *db, const Digest *model, const Digest *message);

/* Replaces the last run that was made in the model's name. */
void sync_runs_save(Db *db, const Digest *model, SyncRun run);

/* The time of the latest run, with the failures of all that ended within a day before it. */
SyncRun sync_runs_latest(Db *db);

/* Deletes all the model's rows. */
void sync_tables_erase(Db *db, const Digest *model);
