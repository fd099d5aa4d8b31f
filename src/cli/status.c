#include "base/error.h"
#include "cli/client.h"
#include "cli/output.h"

#include <stdio.h>

static const char *last_report(const json_t *model)
{
    const char *time = text_of(model, "last_report");
    return *time ? time : "never";
}

static void say_model(const json_t *model)
{
    const json_t *needs = json_object_get(model, "needs");
    g_autoptr(GString) verdicts = g_string_new("");
    const char *name;
    json_t *count;
    json_object_foreach (json_object_get(model, "verdicts"), name, count)
        if (json_integer_value(count) > 0)
            g_string_append_printf(verdicts, "%s%lld %s", verdicts->len ? ", " : "",
                                   json_integer_value(count), name);
    say("Model of %s", owner_of(model));
    say("  reports      %lld spam, %lld ham", integer_of(model, "spam_messages"),
        integer_of(model, "ham_messages"));
    say("  tokens       %lld", integer_of(model, "tokens"));
    say("  last report  %s", last_report(model));
    say("  verdicts     %s since hamsiftd started", verdicts->len ? verdicts->str : "none");
    if (!flag_of(model, "trained"))
        say("  untrained    needs %lld more spam and %lld more ham reports",
            integer_of(needs, "spam"), integer_of(needs, "ham"));
}

static void say_cluster(const json_t *cluster)
{
    say("Cluster");
    say("  state        %s%s%s", flag_of(cluster, "connected") ? "connected" : "not connected",
        *text_of(cluster, "error") ? ": " : "", text_of(cluster, "error"));
    say("  backlog      %lld changes to publish", integer_of(cluster, "backlog"));
    say("  lag          %lld s, %lld changes to fetch", integer_of(cluster, "lag_seconds"),
        integer_of(cluster, "behind"));
}

static int run_prometheus(const Invocation *invocation, GError **error)
{
    if (invocation->user || invocation->site || invocation->json || invocation->days) {
        fail(error, EX_USAGE, "--prometheus covers the whole daemon, and takes no other option");
        return EX_USAGE;
    }
    g_autoptr(json_t) reply =
        client_call(invocation, (Call){.request = client_request(invocation, "prometheus")}, error);
    (void)fputs(text_of(reply, "text"), stdout);
    return EX_OK;
}

int run_stats(const Invocation *invocation, GError **error)
{
    if (invocation->prometheus)
        return run_prometheus(invocation, error);
    if (invocation->days)
        return run_days(invocation, error);
    g_autoptr(json_t) reply =
        client_call(invocation, (Call){.request = client_request(invocation, "stats")}, error);
    if (reply && invocation->json) {
        say_json(reply);
    } else if (reply) {
        say_model(reply);
        if (json_object_get(reply, "site"))
            say_model(json_object_get(reply, "site"));
        if (json_object_get(reply, "cluster"))
            say_cluster(json_object_get(reply, "cluster"));
        if (json_object_get(reply, "trial"))
            say_trial(json_object_get(reply, "trial"));
    }
    return EX_OK;
}

static void on_user(void *context, json_t *model)
{
    if (((const Invocation *)context)->json)
        say_json(model);
    else
        say("%7lld spam %7lld ham  %-20s  %s%s", integer_of(model, "spam_messages"),
            integer_of(model, "ham_messages"), last_report(model), owner_of(model),
            flag_of(model, "trained") ? "" : " (untrained)");
}

int run_users(const Invocation *invocation, GError **error)
{
    Call call = {client_request(invocation, "users"), .on_part = on_user,
                 .context = (void *)invocation};
    g_autoptr(json_t) reply = client_call(invocation, call, error);
    if (reply && !invocation->json && integer_of(reply, "models") == 0)
        say("Nothing has been reported yet.");
    return EX_OK;
}

static void say_user(const json_t *user)
{
    const json_t *thresholds = json_object_get(user, "thresholds");
    const json_t *action = json_object_get(user, "action");
    g_autofree char *acts = g_str_equal(text_of(action, "type"), "none")
                                ? g_strdup("")
                                : g_strdup_printf(", %s from %g", text_of(action, "type"),
                                                  number_of(action, "threshold"));
    say("model %s: ham up to %g, spam from %g%s%s", text_of(user, "model"),
        number_of(thresholds, "ham"), number_of(thresholds, "spam"), acts,
        flag_of(user, "trains_site") ? "; also trains the site" : "");
}

static void say_resolution(const json_t *reply)
{
    const json_t *steps = json_object_get(reply, "steps");
    const json_t *users = json_object_get(reply, "users");
    for (size_t i = 0; i < json_array_size(steps); i++)
        say("%s", json_string_value(json_array_get(steps, i)));
    for (size_t i = 0; i < json_array_size(users); i++)
        say_user(json_array_get(users, i));
    if (json_array_size(users) == 0)
        say("no mailbox, so the site's model scores its mail");
    if (flag_of(reply, "exempt"))
        say("exempt: its mail is not scored");
}

int run_resolve(const Invocation *invocation, GError **error)
{
    json_t *address = json_string(invocation->arguments[0]);
    if (!address) {
        fail(error, EX_USAGE, "the address is not UTF-8");
        return EX_USAGE;
    }
    Call call = {.request = client_request(invocation, "resolve")};
    json_object_set_new(call.request, "address", address);
    g_autoptr(json_t) reply = client_call(invocation, call, error);
    if (reply)
        (invocation->json ? say_json : say_resolution)(reply);
    return EX_OK;
}
