#include "base/error.h"
#include "cli/client.h"
#include "cli/output.h"

#include <unistd.h>

/* Makes the invocation's own request, and prints the reply as JSON or through `describe`. */
static json_t *ask(const Invocation *invocation, void (*describe)(const json_t *), GError **error)
{
    Call call = {.request = client_request(invocation, invocation->command)};
    if (invocation->repair)
        json_object_set_new(call.request, "repair", json_true());
    json_t *reply = client_call(invocation, call, error);
    if (reply)
        (invocation->json ? say_json : describe)(reply);
    return reply;
}

static void complain_of_each(const json_t *lines)
{
    for (size_t i = 0; i < json_array_size(lines); i++)
        complain("%s", json_string_value(json_array_get(lines, i)));
}

static void describe_reload(const json_t *reply)
{
    complain_of_each(json_object_get(reply, "warnings"));
    say("reloaded");
}

int run_reload(const Invocation *invocation, GError **error)
{
    json_decref(ask(invocation, describe_reload, error));
    return EX_OK;
}

static void describe_refit(const json_t *reply)
{
    json_int_t count = integer_of(reply, "refitted");
    say("refitted %lld model%s", count, plural(count));
}

int run_refit(const Invocation *invocation, GError **error)
{
    json_decref(ask(invocation, describe_refit, error));
    return EX_OK;
}

static void describe_audit(const json_t *reply)
{
    json_int_t models = integer_of(reply, "models");
    json_int_t repaired = integer_of(reply, "repaired");
    complain_of_each(json_object_get(reply, "problems"));
    if (repaired > 0)
        say("rebuilt the counts of %lld model%s", repaired, plural(repaired));
    if (flag_of(reply, "ok"))
        say("ok: the file is whole, and the counts of %lld model%s equal the ledger", models,
            plural(models));
    else
        complain("`hamsift verify --repair` rebuilds wrong counts; a damaged file needs a backup");
}

int run_verify(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) reply = ask(invocation, describe_audit, error);
    return flag_of(reply, "ok") ? EX_OK : EX_DATAERR;
}

static bool confirm_reset(const Invocation *invocation, GError **error)
{
    Call call = {.request = client_request(invocation, "reset")};
    json_object_set_new(call.request, "preview", json_true());
    g_autoptr(json_t) model = client_call(invocation, call, error);
    if (!model)
        return false;
    if (!isatty(STDIN_FILENO))
        return fail(error, EX_USAGE,
                    "there is no terminal to ask on; give --yes to erase the model "
                    "of %s",
                    owner_of(model));
    complain("this erases the model of %s for good, with its %lld spam and %lld ham reports "
             "and any sender rules",
             owner_of(model), integer_of(model, "spam_messages"),
             integer_of(model, "ham_messages"));
    return is_confirmed("Erase it?") || fail(error, EX_USAGE, "nothing was erased");
}

static void describe_reset(const json_t *reply)
{
    json_int_t count = integer_of(reply, "erased");
    say("erased %lld report%s of %s", count, plural(count), owner_of(reply));
}

int run_reset(const Invocation *invocation, GError **error)
{
    if (invocation->yes || confirm_reset(invocation, error))
        json_decref(ask(invocation, describe_reset, error));
    return EX_OK;
}
