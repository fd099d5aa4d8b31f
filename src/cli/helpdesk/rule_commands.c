/* `hamsift allow`, `block` and `senders`. */
#include "cli/feed.h"
#include "cli/helpdesk/local_time.h"
#include "cli/output.h"

#include <string.h>
#include <sysexits.h>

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

typedef struct Changes {
    const Invocation *invocation;
    bool has_slip;
} Changes;

/* A slip in one of many senders must not keep the rest from their rules. */
static void on_change(void *context, const char *sender, json_t *reply)
{
    Changes *changes = context;
    if (g_str_equal(text_of(reply, "result"), "malformed")) {
        complain("\"%.200s\" is not a sender; give an address, such as jo@example.org, or a "
                 "domain, such as @example.org",
                 sender);
        changes->has_slip = true;
        return;
    }
    (changes->invocation->json ? say_json : say_change)(reply);
    if (flag_of(reply, "needs_checker"))
        complain("the rule on %s has no effect yet: anyone can claim to write from the recipient's "
                 "own domain, so such mail must pass a DKIM, DMARC or SPF checker that "
                 "senders.authserv_ids names",
                 text_of(reply, "sender"));
}

int run_rule(const Invocation *invocation, GError **error)
{
    Changes changes = {invocation, false};
    json_t *request = client_request(invocation, invocation->command);
    json_object_set_new(request, "remove", json_boolean(invocation->remove));
    Feed *feed = feed_new(invocation, request, on_change, &changes);
    char **sender = invocation->arguments;
    while (*sender && feed_send(feed, *sender, *sender, strlen(*sender)))
        sender++;
    int exit_code = feed_finish(feed, false, error);
    if (exit_code == EX_OK && !changes.has_slip && !*error)
        client_remind_root(invocation);
    return changes.has_slip ? EX_USAGE : exit_code;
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
