/* Makes, removes and lists sender rules. */
#include "daemon/control/handlers.h"
#include "daemon/control/peer_log.h"
#include "daemon/control/reply_queue.h"
#include "model/facts.h"
#include "senders/sender_rules.h"
#include "users/address.h"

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
static bool is_idle(const Policy *policy, const char *model, const Fact *rule)
{
    return rule->kind == FACT_ALLOW && !*policy_settings(policy)->authserv_ids &&
           sender_rules_is_own_domain(policy, model, rule->text);
}

json_t *serve_changed_rule(const Peer *peer, const Policy *policy, const Feedback *feedback)
{
    const Fact *rule = &g_array_index(feedback->facts, Fact, 0);
    const char *result = results[feedback->outcome];
    log_for_peer(peer, policy, G_LOG_LEVEL_MESSAGE, "rule=%s:%s result=%s for %s",
                 fact_rules[rule->kind].name, rule->text, result, model_title(feedback->model));
    json_t *reply = describe_rule(feedback->model, rule);
    json_object_set_new(reply, "result", json_string(result));
    if (feedback->intent != INTENT_FORGET && is_idle(policy, feedback->model, rule))
        json_object_set_new(reply, "needs_checker", json_true());
    return reply;
}

static json_t *change_rule(Request *request, FactKind kind, GError **error)
{
    bool removes = request_flag(request, "remove");
    if (!removes && !request_has_room(request, error))
        return NULL;
    g_autoptr(GString) sender =
        request->unread <= ADDRESS_MAX ? request_read_all(request, error) : g_string_new("");
    if (!sender)
        return NULL;
    char *pattern = strlen(sender->str) == sender->len ? sender_rules_pattern(sender->str) : NULL;
    if (!pattern)
        return json_pack("{s:s}", "result", "malformed");
    Fact rule = {fact_rule_key(pattern), kind, g_get_real_time(), pattern};
    Feedback feedback = {removes ? INTENT_FORGET : INTENT_REPORT, g_strdup(request->model),
                         .tokens = tokens_new(0), .facts = facts_new()};
    g_array_append_val(feedback.facts, rule);
    reply_queue_submit(request, feedback, false);
    return NULL;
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
