#include "base/error.h"
#include "base/mail_files.h"
#include "cli/client.h"
#include "cli/helpdesk/explanation.h"
#include "cli/output.h"

typedef struct Input {
    GBytes *message;
    GError **error;
} Input;

static bool keep_message(void *context, const char *name, const char *bytes, size_t size)
{
    Input *input = context;
    if (*input->error)
        return false;
    if (input->message)
        return fail(input->error, EX_USAGE, "explain takes one message, and %s is a second", name);
    input->message = g_bytes_new(bytes, size);
    return true;
}

static void keep_problem(void *context, const GError *error)
{
    Input *input = context;
    if (!*input->error)
        *input->error = g_error_copy(error);
}

static void keep_token(void *tokens, json_t *line)
{
    json_array_append(tokens, line);
}

int run_explain(const Invocation *invocation, GError **error)
{
    const char *path = invocation->arguments[0] ? invocation->arguments[0] : "-";
    Input input = {.error = error};
    mail_files_walk(path, &(MailFileVisitor){keep_message, keep_problem, &input, NULL});
    g_autoptr(GBytes) message = input.message;
    if (!*error && !message)
        fail(error, EX_NOINPUT, "%s holds no message", path);
    if (*error)
        return EX_OK;

    g_autoptr(json_t) tokens = json_array();
    Call call = {client_request(invocation, "explain"), .on_part = keep_token, .context = tokens};
    call.bytes = g_bytes_get_data(message, &call.size);
    json_object_set_new(call.request, "all", json_boolean(invocation->all || !invocation->json));
    g_autoptr(json_t) summary = client_call(invocation, call, error);
    if (summary && !invocation->json) {
        explain_grounds(summary);
        if (invocation->all)
            explain_table(tokens);
        else
            explain_topics(summary, tokens);
    } else if (summary) {
        if (!invocation->all)
            say_json(summary);
        for (size_t i = 0; i < json_array_size(tokens); i++)
            say_json(json_array_get(tokens, i));
    }
    return EX_OK;
}
