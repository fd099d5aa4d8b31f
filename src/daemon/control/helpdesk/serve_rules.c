/* Makes, removes and lists sender rules. */
#include "daemon/control/handlers.h"
#include "daemon/control/peer_log.h"
#include "model/facts.h"
#include "senders/sender_rules.h"

static const char *const results[OUTCOME_COUNT] = {
    [OUTCOME_LEARNED] = "added",       [OUTCOME_RELABELLED] = "replaced",
    [OUTCOME_UNCHANGED] = "unchanged", [OUTCOME_FORGOTTEN] = "removed",
    [OUTCOME_UNKNOWN] = "unknown",
};

static json_t *describe_rule(const char *model, const Fact *rule)
{
    return json_pack("{s:o, s:s, s:s}", "user", reply_model_name(model), "rule",
                     fact_rules[rule->kind].name, "sender", rule->text);
}

/* Without a checker whose passes count, an allow in the recipient's own domain never applies. */
static bool is_idle(const Request *request, const Fact *rule)
{
    return rule->kind == FACT_ALLOW && !*policy_settings(request->policy)->authserv_ids &&
           sender_rules_is_own_domain(request->policy, request->model, rule->text);
}

static json_t *change_rule(Request *request, FactKind kind, GError **error)
{
    const char *sender = request_text(request, "sender");
    char *pattern = sender_rules_pattern(sender ? sender : "", error);
    if (!pattern)
        return NULL;
    bool removes = request_flag(request, "remove");
    Fact rule = {fact_rule_key(pattern), kind, g_get_real_time(), pattern};
    g_auto(Feedback) feedback = {removes ? INTENT_FORGET : INTENT_REPORT, g_strdup(request->model),
                                 .tokens = tokens_new(0), .facts = facts_new()};
    g_array_append_val(feedback.facts, rule);
    Models *models = filter_models(request->filter);
    if (!removes && !(request_has_room(request, error) &&
                      facts_have_room(models, request->model, &rule, error)))
        return NULL;
    Lane lane = {0};
    learning_submit(models, &lane, &feedback);
    if (!learning_wait(models, &feedback, error))
        return NULL;
    const char *result = results[feedback.outcome];
    log_for_peer(request->peer, request->policy, G_LOG_LEVEL_MESSAGE, "rule=%s:%s result=%s for %s",
                 fact_rules[kind].name, pattern, result, model_title(request->model));
    json_t *reply = describe_rule(request->model, &rule);
    json_object_set_new(reply, "result", json_string(result));
    if (!removes && is_idle(request, &rule))
        json_object_set_new(reply, "needs_checker", json_true());
    return reply;
}

json_t *serve_allow(Request *request, GError **error)
{
    return change_rule(request, FACT_ALLOW, error);
}

json_t *serve_block(Request *request, GError **error)
{
    return change_rule(request, FACT_BLOCK, error);
}

json_t *serve_senders(Request *request, GError **error)
{
    g_autoptr(GArray) facts = facts_list(filter_models(request->filter), request->model, error);
    if (!facts)
        return NULL;
    json_int_t count = 0;
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        if (!fact_is_rule(fact))
            continue;
        json_t *line = describe_rule(request->model, fact);
        json_object_set_new(line, "time", reply_time(fact->time));
        if (!request_send_part(request, line, error))
            return NULL;
        count++;
    }
    return json_pack("{s:o, s:I}", "user", reply_model_name(request->model), "rules", count);
}
