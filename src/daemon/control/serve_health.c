#include "daemon/control/handlers.h"
#include "model/model_info.h"
#include "model/sync_memory.h"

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

static bool add_training(Models *models, json_t *reply, GError **error)
{
    g_auto(ModelInfo) site = {0};
    g_autoptr(GArray) list = model_info_list(models, error);
    if (!list || !model_info_read(models, SITE_MODEL, &site, error))
        return false;
    json_int_t trained = 0;
    for (guint i = 0; i < list->len; i++)
        trained += model_info_is_trained(&g_array_index(list, ModelInfo, i));
    json_int_t user_models = 0;
    for (guint i = 0; i < list->len; i++)
        user_models += !g_str_equal(g_array_index(list, ModelInfo, i).name, SITE_MODEL);
    json_object_set_new(reply, "user_models", json_integer(user_models));
    json_int_t last_report = model_info_last_report(list) / G_USEC_PER_SEC;
    json_object_update_new(reply,
                           json_pack("{s:{s:I, s:I}, s:I, s:I}", "site_needs",   //
                                     "spam", (json_int_t)site.needs[LABEL_SPAM], //
                                     "ham", (json_int_t)site.needs[LABEL_HAM],   //
                                     "trained_models", trained, "last_report_time", last_report));
    return true;
}

static json_t *string_array(char *const *strings, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, lenient_string(strings[i]));
    return array;
}

static json_t *list_setting(char **list)
{
    return string_array(list, g_strv_length(list));
}

/* The settings in force that `doctor` compares with the mail server's, and the state of the file.
 */
static void add_configuration(const Request *request, json_t *reply)
{
    const Settings *settings = policy_settings(request->policy);
    const GPtrArray *warnings = policy_warnings(request->policy);
    json_object_update_new(
        reply, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}",                              //
                         "config", lenient_string(filter_config_path(request->filter)), //
                         "warnings", string_array((char **)warnings->pdata, warnings->len),
                         "local_domains", list_setting(settings->local_domains), //
                         "aliases", list_setting(settings->alias_files),         //
                         "virtual", list_setting(settings->virtual_files),       //
                         "delimiter", lenient_string(settings->delimiter)));
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Policy) on_disk = filter_read_policy(request->filter, &refusal);
    if (!on_disk)
        json_object_set_new(reply, "config_fault", lenient_string(refusal->message));
    else if (!policy_has_same_files(on_disk, request->policy))
        json_object_set_new(reply, "config_changed", json_true());
}

static bool add_sync(Models *models, json_t *reply, GError **error)
{
    SyncRun run;
    if (!sync_memory_latest_run(models, &run, error))
        return false;
    json_object_set_new(reply, "sync",
                        json_pack("{s:I, s:I}", "last_time", (json_int_t)run.time, "failures",
                                  (json_int_t)run.failures));
    return true;
}

json_t *serve_health(Request *request, GError **error G_GNUC_UNUSED)
{
    Models *models = filter_models(request->filter);
    const Settings *settings = policy_settings(request->policy);
    json_t *reply = json_pack("{s:s, s:o, s:o, s:b}", "release", PACKAGE_VERSION, //
                              "milter", milter_address(settings->milter.endpoint), "database",
                              lenient_string(settings->database), //
                              "short_of_room", models_disk_usage(models).is_short_of_room);
    json_object_set_new(reply, "trial", json_boolean(settings->trial));
    add_configuration(request, reply);
    g_autoptr(GError) fault = NULL;
    if (!add_training(models, reply, &fault) || !add_sync(models, reply, &fault) ||
        !models_try_write(models, &fault))
        json_object_set_new(reply, "fault", lenient_string(fault->message));
    ClusterStatus cluster = metrics_read_cluster(filter_metrics(request->filter));
    if (settings->postgresql)
        json_object_set_new(reply, "cluster",
                            json_pack("{s:I, s:o}", "lag_seconds",
                                      (json_int_t)cluster_lag_seconds(&cluster), "fault",
                                      lenient_string(cluster.fault)));
    return reply;
}
