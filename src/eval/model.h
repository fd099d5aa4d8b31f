/* A ledger and its counts in memory, which learn as the daemon's do. */
#pragma once

#include "bayes/evidence.h"
#include "eval/corpus.h"

typedef struct Model Model;

/* `site`, if not NULL, is the model that this one builds on, and must outlive it. */
Model *model_new(Method method, const Model *site);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

double model_log_odds(const Model *model, const Sample *sample, bool *is_trained);

/* `sample` must outlive the model. A repeat changes nothing, and a new label replaces the old. */
void model_report(Model *model, const Sample *sample);

void model_refit_if_due(Model *model);
