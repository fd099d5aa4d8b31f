/* One write transaction, with the models that it changes. For the writer's thread. */
#pragma once

#include "model/model_edit.h"

typedef struct Batch Batch;

/* `method` is for the models that the batch creates. */
Batch *batch_begin(Store *store, Cache *cache, Method method);

Db *batch_db(Batch *batch);

/* Belongs to the batch. */
ModelEdit *batch_edit(Batch *batch, const char *model);

/* Makes all of it durable and visible, or none of it, and frees the batch. */
bool batch_commit(Batch *batch, GError **error);
