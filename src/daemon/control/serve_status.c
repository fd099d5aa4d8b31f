#include "base/error.h"
#include "daemon/control/handlers.h"
#include "model/model_info.h"
#include "model/replica.h"

static json_t *describe(Metrics *metrics, const ModelInfo *info)
{
    const char *model = info->name;
    uint64_t counted[VERDICT_COUNT];
    metrics_read_verdicts(metrics, model, counted);
    json_t *verdicts = json_object();
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        json_object_set_new(verdicts, verdict_names[i], json_integer((json_int_t)counted[i]));
    return json_pack("{s:s, s:o, s:I, s:I, s:I, s:o, s:b, s:{s:I, s:I}, s:o}",       //
                     "model", is_site_model(model) ? "site" : model,                 //
                     "user", reply_model_name(model),                                //
                     "spam_messages", (json_int_t)info->totals.messages[LABEL_SPAM], //
                     "ham_messages", (json_int_t)info->totals.messages[LABEL_HAM],   //
                     "tokens", (json_int_t)info->totals.vocabulary,                  //
                     "last_report", reply_time(info->last_report),                   //
                     "trained", model_info_is_trained(info),                         //
                     "needs", "spam", (json_int_t)info->needs[LABEL_SPAM], "ham",
                     (json_int_t)info->needs[LABEL_HAM], //
                     "verdicts", verdicts);
}

static json_t *describe_cluster(Metrics *metrics, int64_t backlog)
{
    ClusterStatus status = metrics_read_cluster(metrics);
    g_autofree char *fault = *status.fault ? g_utf8_make_valid(status.fault, -1) : NULL;
    return json_pack("{s:b, s:I, s:I, s:I, s:I, s:s?}", "connected", status.is_connected, //
                     "backlog", (json_int_t)backlog,                                      //
                     "behind", (json_int_t)status.behind,                                 //
                     "lag_seconds", (json_int_t)cluster_lag_seconds(&status),             //
                     "position", (json_int_t)status.position, "error", fault);
}

static json_t *describe_named(Filter *filter, const char *model, GError **error)
{
    g_auto(ModelInfo) info = {0};
    if (!model_info_read(filter_models(filter), model, &info, error))
        return NULL;
    return describe(filter_metrics(filter), &info);
}

static bool add_trial(Request *request, json_t *reply, GError **error)
{
    if (!policy_settings(request->policy)->trial)
        return true;
    bool is_for_all = uid_is_admin(request->peer->uid) && !request_flag(request, "site") &&
                      !request_text(request, "user");
    json_t *trial = serve_trial_so_far(request, is_for_all ? NULL : request->model, error);
    return json_object_set_new(reply, "trial", trial) == 0;
}

json_t *serve_stats(Request *request, GError **error)
{
    Filter *filter = request->filter;
    g_autoptr(json_t) reply = describe_named(filter, request->model, error);
    if (!reply || !add_trial(request, reply, error))
        return NULL;
    if (!uid_is_admin(request->peer->uid))
        return g_steal_pointer(&reply);
    if (policy_settings(request->policy)->postgresql) {
        int64_t backlog = replica_backlog(filter_models(filter), error);
        if (backlog < 0)
            return NULL;
        json_object_set_new(reply, "cluster", describe_cluster(filter_metrics(filter), backlog));
    }
    /* An admin who asks for no model has rarely trained root's, and wants to see the site's. */
    if (!request_flag(request, "site") &&
        json_object_set_new(reply, "site", describe_named(filter, SITE_MODEL, error)) != 0)
        return NULL;
    return g_steal_pointer(&reply);
}

json_t *serve_users(Request *request, GError **error)
{
    g_autoptr(GArray) list = model_info_list(filter_models(request->filter), error);
    if (!list)
        return NULL;
    for (guint i = 0; i < list->len; i++) {
        const ModelInfo *info = &g_array_index(list, ModelInfo, i);
        if (!request_send_part(request, describe(filter_metrics(request->filter), info), error))
            return NULL;
    }
    return json_pack("{s:I}", "models", (json_int_t)list->len);
}

static json_t *describe_mailbox(const Policy *policy, const Mailbox *mailbox)
{
    Rules rules = policy_rules(policy, mailbox->model);
    return json_pack("{s:s, s:{s:f, s:f}, s:{s:s, s:f}, s:b}", "model", mailbox->model,        //
                     "thresholds", "spam", rules.thresholds.spam, "ham", rules.thresholds.ham, //
                     "action", "type", action_names[rules.action], "threshold",
                     rules.action_threshold, //
                     "trains_site", policy_trains_site(policy, mailbox->model));
}

json_t *serve_resolve(Request *request, GError **error)
{
    const char *address = request_text(request, "address");
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    g_auto(Resolution) resolution =
        resolver_resolve(policy_resolver(request->policy), address ? address : "", steps);
    if (steps->len == 0) {
        fail(error, EX_NOUSER, "that is neither a login nor a mail address");
        return NULL;
    }
    json_t *users = json_array();
    for (guint i = 0; i < resolution.mailboxes->len; i++)
        json_array_append_new(users,
                              describe_mailbox(request->policy, resolution.mailboxes->pdata[i]));
    return json_pack("{s:s, s:o, s:o, s:b}", "address", address, "steps", reply_lines(steps),
                     "users", users, "exempt", policy_exempts_recipient(request->policy, address));
}
