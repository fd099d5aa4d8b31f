/* One write transaction, with the models that it changes. For the writer's thread.
 * Private to model/. */
#pragma once

#include "model/writing/job.h"
#include "model/writing/model_edit.h"
#include "model/writing/write_ration.h"

Batch *batch_begin(Store *store, Cache *cache, WriteRation *ration, const ModelSettings *settings);

Db *batch_db(Batch *batch);
const ModelSettings *batch_settings(const Batch *batch);

/* Has the model pay for its share of the batch's writes. Fails if it has used up its ration. */
bool batch_admit(Batch *batch, const char *model, GError **error);

/* Whether it holds so many new counts that it should take no more jobs. */
bool batch_is_full(const Batch *batch);

/* Belongs to the batch. */
ModelEdit *batch_edit(Batch *batch, const char *model);

/* Sets `evidence->own`, and for a user `evidence->site`, to the counts as the batch has them. */
void batch_look_up(Batch *batch, const char *model, Evidence *evidence);

/* Weighs `report` against `evidence`, which is current and is kept so, and adds it to the model. */
void batch_add_report(Batch *batch, const char *model, Report *report, Evidence *evidence);

/* Makes all of it durable and visible, or none of it, and frees the batch. */
bool batch_commit(Batch *batch, GError **error);
