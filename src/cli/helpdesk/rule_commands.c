/* `hamsift allow`, `block` and `senders`. */
#include "base/error.h"
#include "cli/client.h"
#include "cli/helpdesk/local_time.h"
#include "cli/output.h"

static void say_change(const json_t *reply)
{
    const char *result = text_of(reply, "result");
    const char *rule = text_of(reply, "rule");
    const char *sender = text_of(reply, "sender");
    if (g_str_equal(result, "removed"))
        say("removed the rule on %s for %s", sender, owner_of(reply));
    else if (g_str_equal(result, "unknown"))
        say("%s has no rule on %s; `hamsift senders` lists the rules", owner_of(reply), sender);
    else if (g_str_equal(result, "unchanged"))
        say("%s is already %sed for %s", sender, rule, owner_of(reply));
    else
        say("%sed %s for %s%s", rule, sender, owner_of(reply),
            g_str_equal(result, "replaced") ? ", in place of the opposite rule" : "");
}

static bool change_rule(const Invocation *invocation, const char *sender, GError **error)
{
    if (!g_utf8_validate(sender, -1, NULL))
        return fail(error, EX_USAGE, "the sender is not UTF-8");
    Call call = {.request = client_request(invocation, invocation->command)};
    json_object_set_new(call.request, "sender", json_string(sender));
    json_object_set_new(call.request, "remove", json_boolean(invocation->remove));
    g_autoptr(json_t) reply = client_call(invocation, call, error);
    if (!reply)
        return false;
    (invocation->json ? say_json : say_change)(reply);
    if (flag_of(reply, "needs_checker"))
        complain("this rule has no effect yet: anyone can claim to write from the recipient's own "
                 "domain, so such mail must pass a checker that senders.authserv_ids names");
    return true;
}

/* A slip in one of many senders must not keep the rest from their rules. */
int run_rule(const Invocation *invocation, GError **error)
{
    int exit_code = EX_OK;
    for (char **sender = invocation->arguments; *sender; sender++) {
        if (change_rule(invocation, *sender, error))
            continue;
        if ((*error)->code != EX_USAGE)
            return EX_OK;
        complain("%s", (*error)->message);
        g_clear_error(error);
        exit_code = EX_USAGE;
    }
    if (exit_code == EX_OK)
        client_remind_root(invocation);
    return exit_code;
}

static void on_rule(void *invocation, json_t *rule)
{
    g_autofree char *time = local_time_format(text_of(rule, "time"));
    if (((const Invocation *)invocation)->json)
        say_json(rule);
    else
        say("%-5s  %s  %s", text_of(rule, "rule"), time, text_of(rule, "sender"));
}

int run_senders(const Invocation *invocation, GError **error)
{
    Call call = {client_request(invocation, "senders"), .on_part = on_rule,
                 .context = (void *)invocation};
    g_autoptr(json_t) reply = client_call(invocation, call, error);
    if (reply && !invocation->json && integer_of(reply, "rules") == 0)
        say("No senders are allowed or blocked for %s.", owner_of(reply));
    return EX_OK;
}
