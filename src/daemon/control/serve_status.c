#include "base/error.h"
#include "bayes/score.h"
#include "daemon/control/handlers.h"
#include "store/outbox.h"

static json_t *time_or_null(int64_t microseconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(microseconds / G_USEC_PER_SEC);
    g_autofree char *text = time && microseconds > 0 ? g_date_time_format_iso8601(time) : NULL;
    return text ? json_string(text) : json_null();
}

json_int_t reports_needed(const char *model, const ModelRow *row, const ModelRow *site, Label label)
{
    int64_t own = is_site_model(model) ? 0 : row->totals.messages[label];
    return MAX(0, SCORE_MIN_REPORTS - site->totals.messages[label] - own);
}

static json_t *describe(Metrics *metrics, const char *model, const ModelRow *row,
                        const ModelRow *site)
{
    json_int_t needs[LABEL_COUNT];
    for (Label label = 0; label < LABEL_COUNT; label++)
        needs[label] = reports_needed(model, row, site, label);
    uint64_t counted[VERDICT_COUNT];
    metrics_read_verdicts(metrics, model, counted);
    json_t *verdicts = json_object();
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        json_object_set_new(verdicts, verdict_names[i], json_integer((json_int_t)counted[i]));
    return json_pack("{s:s, s:o, s:I, s:I, s:I, s:o, s:b, s:{s:I, s:I}, s:o}",      //
                     "model", is_site_model(model) ? "site" : model,                //
                     "user", reply_model_name(model),                               //
                     "spam_messages", (json_int_t)row->totals.messages[LABEL_SPAM], //
                     "ham_messages", (json_int_t)row->totals.messages[LABEL_HAM],   //
                     "tokens", (json_int_t)row->totals.vocabulary,                  //
                     "last_report", time_or_null(row->last_report),                 //
                     "trained", needs[LABEL_SPAM] == 0 && needs[LABEL_HAM] == 0,    //
                     "needs", "spam", needs[LABEL_SPAM], "ham", needs[LABEL_HAM],   //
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

json_t *serve_stats(Request *request, GError **error)
{
    Filter *filter = request->filter;
    Db *db = store_read(filter->store, error);
    if (!db)
        return NULL;
    ModelRow row = model_row_find(db, request->model);
    ModelRow site = model_row_find(db, SITE_MODEL);
    bool shows_cluster =
        policy_settings(request->policy)->postgresql && uid_is_admin(request->peer->uid);
    int64_t backlog = shows_cluster ? outbox_size(db) : 0;
    if (!store_end(filter->store, db, error))
        return NULL;
    json_t *reply = describe(filter->metrics, request->model, &row, &site);
    if (shows_cluster)
        json_object_set_new(reply, "cluster", describe_cluster(filter->metrics, backlog));
    /* An admin who asks for no model has rarely trained root's, and wants to see the site's. */
    if (uid_is_admin(request->peer->uid) && !request_flag(request, "site"))
        json_object_set_new(reply, "site", describe(filter->metrics, SITE_MODEL, &site, &site));
    return reply;
}

json_t *serve_users(Request *request, GError **error)
{
    Filter *filter = request->filter;
    Db *db = store_read(filter->store, error);
    if (!db)
        return NULL;
    g_autoptr(GArray) models = model_row_list(db);
    ModelRow site = model_row_find(db, SITE_MODEL);
    if (!store_end(filter->store, db, error))
        return NULL;
    for (guint i = 0; i < models->len; i++) {
        const NamedModelRow *model = &g_array_index(models, NamedModelRow, i);
        if (!request_send_part(request, describe(filter->metrics, model->name, &model->row, &site),
                               error))
            return NULL;
    }
    return json_pack("{s:I}", "models", (json_int_t)models->len);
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
