#include "model/model_info.h"

#include "bayes/score.h"
#include "model/model_parts.h"
#include "store/ledger.h"

void model_info_clear(ModelInfo *info)
{
    g_clear_pointer(&info->name, g_free);
}

static ModelInfo describe(const char *model, const ModelRow *row, const ModelRow *site)
{
    ModelInfo info = {g_strdup(model), row->id != 0, row->totals, .last_report = row->last_report};
    for (Label label = 0; label < LABEL_COUNT; label++) {
        int64_t own = is_site_model(model) ? 0 : row->totals.messages[label];
        info.needs[label] = MAX(0, SCORE_MIN_REPORTS - site->totals.messages[label] - own);
    }
    return info;
}

bool model_info_read(Models *models, const char *model, ModelInfo *info, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    ModelRow row = model_row_find(db, model);
    ModelRow site = model_row_find(db, SITE_MODEL);
    *info = describe(model, &row, &site);
    return store_end(models->store, db, error);
}

GArray *model_info_list(Models *models, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return NULL;
    g_autoptr(GArray) rows = model_row_list(db);
    ModelRow site = model_row_find(db, SITE_MODEL);
    if (!store_end(models->store, db, error))
        return NULL;
    GArray *list = g_array_sized_new(FALSE, FALSE, sizeof(ModelInfo), rows->len);
    g_array_set_clear_func(list, (GDestroyNotify)model_info_clear);
    for (guint i = 0; i < rows->len; i++) {
        const NamedModelRow *model = &g_array_index(rows, NamedModelRow, i);
        ModelInfo info = describe(model->name, &model->row, &site);
        g_array_append_val(list, info);
    }
    return list;
}

static int by_time(const void *a, const void *b)
{
    int64_t x = ((const Report *)a)->reported;
    int64_t y = ((const Report *)b)->reported;
    return (x > y) - (x < y);
}

GArray *model_info_reports(Models *models, const char *model, Method *method, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return NULL;
    ModelRow row = model_row_find(db, model);
    g_autoptr(GArray) reports = ledger_list(db, row.id);
    if (!store_end(models->store, db, error))
        return NULL;
    *method = (Method)row.method;
    g_array_sort(reports, by_time);
    return g_steal_pointer(&reports);
}

int64_t model_info_last_report(const GArray *list)
{
    int64_t last = 0;
    for (guint i = 0; i < list->len; i++)
        last = MAX(last, g_array_index(list, ModelInfo, i).last_report);
    return last;
}
