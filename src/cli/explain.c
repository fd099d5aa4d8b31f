#include "base/error.h"
#include "base/mail_files.h"
#include "cli/client.h"
#include "cli/output.h"

enum { WEIGHT_COLUMN = 9, BAR_MAX = 10 };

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

static char *format_counts(const json_t *token, const char *model)
{
    const json_t *counts = json_object_get(token, model);
    if (!counts)
        return g_strdup("");
    g_autofree char *pair =
        g_strdup_printf("%.7g/%.7g", number_of(counts, "spam"), number_of(counts, "ham"));
    return g_strdup_printf(" %15s", pair);
}

static void say_token(const json_t *token, double strongest)
{
    double weight = number_of(token, "weight");
    g_autofree char *bar =
        g_strnfill(strongest > 0 ? (gsize)(ABS(weight) / strongest * BAR_MAX + 0.5) : 0, '#');
    g_autofree char *personal = format_counts(token, "personal");
    g_autofree char *site = format_counts(token, "site");
    say("  %+.3f %-*s%s%s  %s", weight, BAR_MAX, bar, personal, site, text_of(token, "token"));
}

/* The tokens whose weight has the sign of `side`, strongest first. */
static void say_side(const json_t *tokens, int side, const char *title)
{
    size_t count = json_array_size(tokens);
    double strongest = MAX(number_of(json_array_get(tokens, 0), "weight"),
                           -number_of(json_array_get(tokens, count - 1), "weight"));
    bool has_title = false;
    for (size_t i = 0; i < count; i++) {
        const json_t *token = json_array_get(tokens, side < 0 ? count - 1 - i : i);
        double weight = number_of(token, "weight");
        if ((weight > 0) - (weight < 0) != side)
            continue;
        if (!has_title) {
            say("%s", "");
            say("%-*s %15s%s  token", WEIGHT_COLUMN + BAR_MAX, title, "own spam/ham",
                json_object_get(token, "site") ? "   site spam/ham" : "");
        }
        has_title = true;
        say_token(token, strongest);
    }
}

static void say_explanation(const json_t *summary, const json_t *tokens)
{
    double share = 100 * number_of(summary, "personal_share");
    say("%s, score %.3f, from %lld tokens", text_of(summary, "verdict"),
        number_of(summary, "score"), integer_of(summary, "tokens"));
    if (flag_of(summary, "gtube"))
        say("It holds the GTUBE test string, which is always spam.");
    else if (g_str_equal(text_of(summary, "verdict"), "untrained"))
        say("There are too few reports to judge by; `hamsift stats` says what is missing.");
    else
        say("The site's model has %.0f%% of the say, and the personal model %.0f%%.", 100 - share,
            share);
    say_side(tokens, 1, "Towards spam");
    say_side(tokens, -1, "Towards ham");
    say_side(tokens, 0, "Neutral or unknown");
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
    json_object_set_new(call.request, "all", json_boolean(invocation->all));
    g_autoptr(json_t) summary = client_call(invocation, call, error);
    if (summary && !invocation->json) {
        say_explanation(summary, tokens);
    } else if (summary) {
        if (!invocation->all)
            say_json(summary);
        for (size_t i = 0; i < json_array_size(tokens); i++)
            say_json(json_array_get(tokens, i));
    }
    return EX_OK;
}
