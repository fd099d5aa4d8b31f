#include "cli/feed.h"
#include "cli/output.h"

/* More reports than this are summed up, not listed. */
enum { LISTED_MAX = 10 };

static const struct {
    const char *name;
    const char *phrase;
    bool takes_label;
} results[] = {
    {"learned", "learned as ", true},
    {"relabelled", "relabelled as ", true},
    {"unchanged", "label unchanged, already ", true},
    {"forgotten", "forgotten", false},
    {"unknown", "never reported", false},
    {"ignored", "ignored (the test string is never learned)", false},
};

typedef struct Summary {
    const Invocation *invocation;
    json_int_t total;
    json_int_t counts[G_N_ELEMENTS(results)];
    char *owner;
    GPtrArray *lines;
} Summary;

static void say_with_path(const char *name, json_t *line)
{
    g_autofree char *path = g_utf8_make_valid(name, -1);
    g_autoptr(json_t) object = json_pack("{s:s}", "path", path);
    json_object_update(object, line);
    say_json(object);
}

/* What to add to a new score that will not decide. */
static char *describe_overruling(const json_t *line)
{
    const json_t *rule = json_object_get(line, "overruled");
    if (!rule)
        return g_strdup("");
    bool is_personal = g_str_equal(text_of(rule, "model"), "personal");
    return g_strdup_printf(", but a rule overrules that: %s has %sed the sender (see `hamsift "
                           "senders`)",
                           is_personal ? owner_of(line) : "the site", text_of(rule, "rule"));
}

static void on_report(void *context, const char *name, json_t *line)
{
    Summary *summary = context;
    size_t i = 0;
    while (i < G_N_ELEMENTS(results) && !g_str_equal(results[i].name, text_of(line, "result")))
        i++;
    if (i == G_N_ELEMENTS(results)) /* the line that follows attached messages */
        return;
    summary->counts[i]++;
    if (summary->total++ == 0)
        summary->owner = g_strdup(owner_of(line));
    const json_t *before = json_object_get(line, "before");
    const json_t *after = json_object_get(line, "after");
    g_autofree char *overruling = describe_overruling(line);
    if (summary->invocation->json)
        say_with_path(name, line);
    else if (summary->total <= LISTED_MAX && before)
        g_ptr_array_add(summary->lines,
                        g_strdup_printf("%s: %s%s for %s; score %.3f (%s) -> %.3f (%s)%s", name,
                                        results[i].phrase,
                                        results[i].takes_label ? summary->invocation->command : "",
                                        summary->owner, number_of(before, "score"),
                                        text_of(before, "verdict"), number_of(after, "score"),
                                        text_of(after, "verdict"), overruling));
}

static void say_summary(const Summary *summary)
{
    if (summary->total == summary->lines->len) {
        for (guint i = 0; i < summary->lines->len; i++)
            say("%s", (const char *)summary->lines->pdata[i]);
        return;
    }
    g_autoptr(GString) counts = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        if (summary->counts[i] > 0)
            g_string_append_printf(counts, "%s %lld %s%s", counts->len ? ";" : "",
                                   summary->counts[i], results[i].phrase,
                                   results[i].takes_label ? summary->invocation->command : "");
    say("%lld messages for %s:%s", summary->total, summary->owner, counts->str);
}

int run_report(const Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    Summary summary = {invocation, .lines = lines};
    json_t *request = client_request(invocation, invocation->command);
    if (invocation->moved)
        json_object_set_new(request, "moved", json_true());
    if (invocation->attached)
        json_object_set_new(request, "attached", json_true());
    Feed *feed = feed_new(invocation, request, on_report, &summary);
    if (!invocation->json)
        feed_score_only(feed, LISTED_MAX);
    feed_send_paths(feed, !g_str_equal(invocation->command, "forget"));
    int exit_code = feed_finish(feed, true, error);
    if (!invocation->json)
        say_summary(&summary);
    if (summary.total > 0)
        client_remind_root(invocation);
    g_free(summary.owner);
    return exit_code;
}

static void on_check(void *context, const char *name, json_t *line)
{
    const Invocation *invocation = context;
    if (invocation->json)
        say_with_path(name, line);
    else
        say("%-9s %.3f  %s", text_of(line, "verdict"), number_of(line, "score"), name);
}

int run_check(const Invocation *invocation, GError **error)
{
    Feed *feed =
        feed_new(invocation, client_request(invocation, "check"), on_check, (void *)invocation);
    feed_use_all_cores(feed);
    feed_send_paths(feed, false);
    return feed_finish(feed, false, error);
}
