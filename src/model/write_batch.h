/* One write transaction, with the models that it changes. For the writer's thread.
 * Private to this folder. */
#pragma once

#include "model/job.h"
#include "model/model_edit.h"

Batch *batch_begin(Store *store, Cache *cache, const ModelSettings *settings);

Db *batch_db(Batch *batch);
const ModelSettings *batch_settings(const Batch *batch);

/* Belongs to the batch. */
ModelEdit *batch_edit(Batch *batch, const char *model);

/* Sets `evidence->own`, and for a user `evidence->site`, to the counts as the batch has them. */
void batch_look_up(Batch *batch, const char *model, Evidence *evidence);

/* Weighs `report` against `evidence`, which is current and is kept so, and adds it to the model. */
void batch_add_report(Batch *batch, const char *model, Report *report, Evidence *evidence);

/* Makes all of it durable and visible, or none of it, and frees the batch. */
bool batch_commit(Batch *batch, GError **error);
