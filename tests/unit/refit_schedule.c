/* Which refits run, and when. A stand-in for refit_model notes each call, and can stall or fail. */
#include "base/error.h"
#include "base/locking.h"
#include "model/learning.h"
#include "model/refits/refit.h"
#include "model/refits/refit_scheduler.h"

#include <glib/gstdio.h>

enum { LONG_REPORTS = 5001 };

static struct {
    GMutex mutex;
    GCond changed;
    GString *calls; /* the first letter of each model, and S for the site's */
    bool do_long_ones_stall;
    int failures_of_bob;
} script;

bool refit_model(Models *models G_GNUC_UNUSED, const char *model, Method method G_GNUC_UNUSED,
                 const atomic_bool *is_interrupted G_GNUC_UNUSED, GError **error)
{
    HOLD(&script.mutex);
    g_string_append_c(script.calls, is_site_model(model) ? 'S' : *model);
    g_cond_broadcast(&script.changed);
    while (script.do_long_ones_stall && g_str_has_prefix(model, "long"))
        g_cond_wait(&script.changed, &script.mutex);
    return !g_str_equal(model, "bob") || script.failures_of_bob-- <= 0 ||
           fail(error, EX_TEMPFAIL, "damaged");
}

static void await_calls(const char *expected)
{
    int64_t deadline = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
    HOLD(&script.mutex);
    while (!strstr(script.calls->str, expected))
        if (!g_cond_wait_until(&script.changed, &script.mutex, deadline))
            g_error("expected the refits %s among %s", expected, script.calls->str);
}

static const ModelSettings settings = {METHOD_MARGIN, 1 << 20, 10000, 10000, 1000};

static void report(Models *models, const char *model, int count)
{
    g_autoptr(Tokens) tokens = tokens_new(0);
    g_autofree Feedback *reports = g_new(Feedback, count);
    Lane lane = {0};
    for (int i = 0; i < count; i++) {
        reports[i] = (Feedback){.model = (char *)model, .tokens = tokens, .is_bulk = true};
        memcpy(&reports[i].report.digest, &i, sizeof i);
        learning_submit(models, &lane, &reports[i]);
    }
    for (int i = 0; i < count; i++)
        g_assert_true(learning_wait(models, &reports[i], NULL));
}

/* Leaves a database with four small models, which are all due. */
static void set_up(char **path, const void *unused G_GNUC_UNUSED)
{
    script.calls = g_string_new("");
    g_close(g_file_open_tmp("hamsift-XXXXXX", path, NULL), NULL);
    Models *models = models_open(*path, &settings, NULL);
    refit_interrupt_all(models);
    const char *const names[] = {SITE_MODEL, "ann", "bob", "cat"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        report(models, names[i], 1);
    models_close(models);
    g_string_truncate(script.calls, 0);
}

static void tear_down(char **path, const void *unused G_GNUC_UNUSED)
{
    g_assert_no_errno(g_unlink(*path));
    g_free(*path);
    g_string_free(script.calls, TRUE);
}

static void test_a_sweep_passes_a_failure_and_comes_again(char **path,
                                                          const void *unused G_GNUC_UNUSED)
{
    script.failures_of_bob = 1;
    g_test_expect_message(NULL, G_LOG_LEVEL_WARNING, "a refit has to wait: *bob: damaged");
    Models *models = models_open(*path, &settings, NULL);
    await_calls("SabcSabc");
    models_close(models);
}

typedef struct Request {
    Models *models;
    const char *model;
    GThread *thread;
} Request;

static void *refit(void *data)
{
    const Request *request = data;
    g_assert_cmpint(refit_now(request->models, request->model, REFIT_ALWAYS, NULL), ==, 1);
    return NULL;
}

static void test_a_report_does_not_wait_for_long_refits(char **path,
                                                        const void *unused G_GNUC_UNUSED)
{
    g_autoptr(Models) models = models_open(*path, &settings, NULL);
    await_calls("Sabc");
    Request requests[] = {
        {models, .model = "long1"}, {models, .model = "long2"}, {models, .model = "long3"}};
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        report(models, requests[i].model, LONG_REPORTS);
    script.do_long_ones_stall = true;
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        requests[i].thread = g_thread_new("refit", refit, &requests[i]);
    await_calls("ll");
    g_usleep(50 * G_TIME_SPAN_MILLISECOND); /* for the third to take any place that is left */
    g_assert_cmpint(refit_now(models, "ann", REFIT_IF_DUE_AND_QUICK, NULL), ==, 1);
    g_assert_cmpint(refit_now(models, "cat", REFIT_IF_DUE, NULL), ==, 1);
    g_mutex_lock(&script.mutex);
    script.do_long_ones_stall = false;
    g_cond_broadcast(&script.changed);
    g_mutex_unlock(&script.mutex);
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        g_thread_join(requests[i].thread);
}

static void add(const char *name, void (*test)(char **, const void *))
{
    g_test_add(name, char *, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add("/refits/concurrent-sweep-passes-a-failure-and-comes-again",
        test_a_sweep_passes_a_failure_and_comes_again);
    add("/refits/concurrent-report-does-not-wait-for-long-ones",
        test_a_report_does_not_wait_for_long_refits);
    return g_test_run();
}
