#include "daemon/control/handlers.h"

#include <sys/socket.h>

static json_t *lenient_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

/* A relative path would mean something else to the client. */
static json_t *milter_address(Endpoint endpoint)
{
    g_autofree char *path = g_canonicalize_filename(endpoint.name, NULL);
    if (endpoint.family == AF_UNIX)
        endpoint.name = path;
    g_autofree char *address = endpoint_format(&endpoint);
    return lenient_string(address);
}

static bool add_training(Store *store, json_t *reply, GError **error)
{
    Db *db = store_read(store, error);
    if (!db)
        return false;
    g_autoptr(GArray) models = model_row_list(db);
    ModelRow site = model_row_find(db, SITE_MODEL);
    if (!store_end(store, db, error))
        return false;
    json_int_t trained = 0;
    json_int_t last_report = 0;
    for (guint i = 0; i < models->len; i++) {
        const NamedModelRow *model = &g_array_index(models, NamedModelRow, i);
        trained += reports_needed(model->name, &model->row, &site, LABEL_SPAM) == 0 &&
                   reports_needed(model->name, &model->row, &site, LABEL_HAM) == 0;
        last_report = MAX(last_report, model->row.last_report / G_USEC_PER_SEC);
    }
    json_object_update_new(
        reply, json_pack("{s:{s:I, s:I}, s:I, s:I}", "site_needs",                     //
                         "spam", reports_needed(SITE_MODEL, &site, &site, LABEL_SPAM), //
                         "ham", reports_needed(SITE_MODEL, &site, &site, LABEL_HAM),   //
                         "trained_models", trained, "last_report_time", last_report));
    return true;
}

static void try_write(Batch *batch, void *data G_GNUC_UNUSED)
{
    db_try_write(batch_db(batch));
}

json_t *serve_health(Request *request, GError **error G_GNUC_UNUSED)
{
    Filter *filter = request->filter;
    const Settings *settings = policy_settings(request->policy);
    json_t *reply = json_pack("{s:s, s:o, s:o, s:b}", "release", PACKAGE_VERSION, //
                              "milter", milter_address(settings->milter.endpoint), "database",
                              lenient_string(settings->database), //
                              "short_of_room", store_is_short_of_room(filter->store));
    g_autoptr(GError) fault = NULL;
    if (!add_training(filter->store, reply, &fault) ||
        !writer_run(filter->writer, try_write, NULL, &fault))
        json_object_set_new(reply, "fault", lenient_string(fault->message));
    ClusterStatus cluster = metrics_read_cluster(filter->metrics);
    if (settings->postgresql)
        json_object_set_new(reply, "cluster",
                            json_pack("{s:I, s:o}", "lag_seconds",
                                      (json_int_t)cluster_lag_seconds(&cluster), "fault",
                                      lenient_string(cluster.fault)));
    return reply;
}
