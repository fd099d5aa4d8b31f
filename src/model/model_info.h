/* How much each model has learned, for people and for monitoring. */
#pragma once

#include "model/models.h"

typedef struct ModelInfo {
    char *name;
    bool exists; /* it has a report or a fact */
    Totals totals;
    int64_t last_report;        /* microseconds since 1970, or 0 */
    int64_t needs[LABEL_COUNT]; /* more reports before it gives verdicts */
} ModelInfo;

void model_info_clear(ModelInfo *info);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModelInfo, model_info_clear)

static inline bool model_info_is_trained(const ModelInfo *info)
{
    return info->needs[LABEL_HAM] == 0 && info->needs[LABEL_SPAM] == 0;
}

/* A model that does not exist is described as one without reports. */
bool model_info_read(Models *models, const char *model, ModelInfo *info, GError **error);

/* A ModelInfo for each model that exists, in order of name; or NULL. */
GArray *model_info_list(Models *models, GError **error);

/* Every Report of a model, from the oldest to the latest; or NULL. Sets `method` to the one that
 * their weights are for. */
GArray *model_info_reports(Models *models, const char *model, Method *method, GError **error);

/* The time of the latest report in a list from model_info_list, or 0. */
int64_t model_info_last_report(const GArray *list);
