/* `hamsift reports`, and `hamsift forget` by time or by id. */
#include "base/error.h"
#include "cli/feed.h"
#include "cli/helpdesk/local_time.h"
#include "cli/output.h"

#include <string.h>
#include <unistd.h>

enum {
    ID_DIGITS = 12, /* the start of a digest */
    SHOWN_MAX = 20, /* before asking; half from each end */
};

static void keep_report(void *reports, json_t *report)
{
    const char *digest = text_of(report, "digest");
    json_object_set_new(report, "id", json_stringn(digest, MIN(strlen(digest), ID_DIGITS)));
    json_array_append(reports, report);
}

/* Adds the reports between --since and --until to `reports`. Returns the reply's last line. */
static json_t *fetch(const Invocation *invocation, json_t *reports, GError **error)
{
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    Period since = {0};
    Period until = {.last = INT64_MAX};
    if ((invocation->since && !local_time_parse(invocation->since, now, &since, error)) ||
        (invocation->until && !local_time_parse(invocation->until, now, &until, error)))
        return NULL;
    if (since.first > until.last) {
        fail(error, EX_USAGE, "--since is later than --until");
        return NULL;
    }
    Call call = {client_request(invocation, "reports"), .on_part = keep_report, .context = reports};
    json_object_set_new(call.request, "since", json_integer(since.first));
    json_object_set_new(call.request, "until", json_integer(until.last));
    return client_call(invocation, call, error);
}

/* Leaves out the middle of a list that has more than `max` lines. */
static void say_reports(const json_t *reports, size_t max)
{
    size_t count = json_array_size(reports);
    say("%-19s  %-5s  %-8s  %-12s  %6s  %s", "time", "label", "source", "reporter", "weight", "id");
    for (size_t i = 0; i < count; i++) {
        if (count > max && i == max / 2) {
            say("... and %zu more, which `hamsift reports` lists ...", count - max);
            i += count - max;
        }
        const json_t *report = json_array_get(reports, i);
        g_autofree char *time = local_time_format(text_of(report, "time"));
        const char *reporter = text_of(report, "reporter");
        say("%-19s  %-5s  %-8s  %-12s  %6.2f  %s", time, text_of(report, "label"),
            text_of(report, "source"), *reporter ? reporter : "-", number_of(report, "weight"),
            text_of(report, "id"));
    }
}

static void say_none(const Invocation *invocation, const json_t *model)
{
    say("There are no reports for %s%s.", owner_of(model),
        invocation->since || invocation->until ? " in that time" : "");
}

int run_reports(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) reports = json_array();
    g_autoptr(json_t) model = fetch(invocation, reports, error);
    if (!model)
        return EX_OK;
    if (invocation->json)
        for (size_t i = 0; i < json_array_size(reports); i++)
            say_json(json_array_get(reports, i));
    else if (json_array_size(reports) > 0)
        say_reports(reports, SIZE_MAX);
    else
        say_none(invocation, model);
    return EX_OK;
}

/* A file that happens to have such a name is still a file. */
static bool is_id(const char *argument)
{
    return strlen(argument) == ID_DIGITS &&
           strspn(argument, "0123456789abcdefABCDEF") == ID_DIGITS &&
           !g_file_test(argument, G_FILE_TEST_EXISTS);
}

/* Those of `reports` that `ids` name, or all if there are no ids. */
static json_t *choose(json_t *reports, char **ids, const json_t *model, GError **error)
{
    if (!*ids)
        return json_incref(reports);
    g_autoptr(GHashTable) is_found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **id = ids; *id; id++)
        g_hash_table_insert(is_found, g_ascii_strdown(*id, -1), NULL);
    g_autoptr(json_t) chosen = json_array();
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const char *id = text_of(json_array_get(reports, i), "id");
        if (!g_hash_table_contains(is_found, id))
            continue;
        g_hash_table_insert(is_found, g_strdup(id), chosen);
        json_array_append(chosen, json_array_get(reports, i));
    }
    for (char **id = ids; *id; id++) {
        g_autofree char *lower = g_ascii_strdown(*id, -1);
        if (!g_hash_table_lookup(is_found, lower)) {
            fail(error, EX_DATAERR, "%s has no report with the id %s, so nothing was forgotten",
                 owner_of(model), *id);
            return NULL;
        }
    }
    return g_steal_pointer(&chosen);
}

static bool confirm_forget(const Invocation *invocation, const json_t *reports, const json_t *model,
                           GError **error)
{
    size_t count = json_array_size(reports);
    size_t spam = 0;
    for (size_t i = 0; i < count; i++)
        spam += g_str_equal(text_of(json_array_get(reports, i), "label"), "spam");
    if (!invocation->json)
        say_reports(reports, SHOWN_MAX);
    if (invocation->yes)
        return true;
    g_autofree char *which =
        g_strdup_printf("%zu spam and %zu ham reports of %s", spam, count - spam, owner_of(model));
    if (!isatty(STDIN_FILENO))
        return fail(error, EX_USAGE, "there is no terminal to ask on; give --yes to forget %s",
                    which);
    complain("this takes back %s", which);
    return is_confirmed("Forget them?") || fail(error, EX_USAGE, "nothing was forgotten");
}

typedef struct Forgetting {
    const Invocation *invocation;
    json_int_t count;
} Forgetting;

static void on_forgotten(void *context, const char *id, json_t *line)
{
    Forgetting *forgetting = context;
    const char *result = text_of(line, "result");
    forgetting->count += g_str_equal(result, "forgotten");
    g_autoptr(json_t) object = json_pack("{s:s, s:s, s:O?}", "id", id, "result", result, "user",
                                         json_object_get(line, "user"));
    if (forgetting->invocation->json)
        say_json(object);
}

/* It names each report, so that one that arrives while the question is open stays. */
static int forget_each(const Invocation *invocation, const json_t *reports, const json_t *model,
                       GError **error)
{
    Forgetting forgetting = {invocation, 0};
    Feed *feed = feed_new(invocation, client_request(invocation, "forget_digest"), on_forgotten,
                          &forgetting);
    bool going = true;
    for (size_t i = 0; going && i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        const char *digest = text_of(report, "digest");
        going = feed_send(feed, text_of(report, "id"), digest, strlen(digest));
    }
    int exit_code = feed_finish(feed, true, error);
    if (!invocation->json && (!*error || forgetting.count > 0))
        say("forgot %lld report%s of %s", forgetting.count, plural(forgetting.count),
            owner_of(model));
    return exit_code;
}

int run_forget(const Invocation *invocation, GError **error)
{
    guint ids = 0;
    for (char **argument = invocation->arguments; *argument; argument++)
        ids += is_id(*argument);
    bool is_by_time = invocation->since || invocation->until;
    if (ids == 0 && !is_by_time)
        return run_report(invocation, error);
    if (invocation->attached || g_strv_length(invocation->arguments) != (is_by_time ? 0 : ids)) {
        fail(error, EX_USAGE,
             "give either messages, or ids, or a time; a time with blanks in it needs quotes");
        return EX_USAGE;
    }
    g_autoptr(json_t) listed = json_array();
    g_autoptr(json_t) model = fetch(invocation, listed, error);
    g_autoptr(json_t) reports = model ? choose(listed, invocation->arguments, model, error) : NULL;
    if (!reports)
        return EX_OK;
    if (json_array_size(reports) > 0 && confirm_forget(invocation, reports, model, error))
        return forget_each(invocation, reports, model, error);
    if (!*error && !invocation->json)
        say_none(invocation, model);
    return EX_OK;
}
