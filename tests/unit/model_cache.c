/* The cache and the writer, on a real database. */
#include "model/learning.h"
#include "model/model_parts.h"

#include <glib/gstdio.h>
#include <stdatomic.h>

enum { SMALL_CACHE = 96 * 1024, WIDE = 5000, READERS = 3 };

typedef struct Rig {
    char *path;
    Models *models;
    Cache *cache;
    Writer *writer;
    Tokens *tokens; /* of every report, so each tally is the number of reports */
    atomic_int acknowledged;
    atomic_bool is_finished;
} Rig;

static void set_up(Rig *rig, const void *unused G_GNUC_UNUSED)
{
    g_close(g_file_open_tmp("hamsift-XXXXXX", &rig->path, NULL), NULL);
    ModelSettings settings = {METHOD_MULTINOMIAL, SMALL_CACHE, 1000, 1000, 1000};
    rig->models = models_open(rig->path, &settings, NULL);
    rig->cache = rig->models->cache;
    rig->writer = rig->models->writer;
    rig->tokens = tokens_new(WIDE);
    for (uint32_t i = 0; i < WIDE; i++) {
        rig->tokens->hashes[i] = i * (UINT32_MAX / WIDE);
        rig->tokens->occurrences[i] = 1;
    }
}

static void tear_down(Rig *rig, const void *unused G_GNUC_UNUSED)
{
    models_close(rig->models);
    g_assert_no_errno(g_unlink(rig->path));
    g_free(rig->path);
    g_free(rig->tokens);
}

static void report(Rig *rig, const char *model, uint8_t number)
{
    Feedback feedback = {.model = (char *)model,
                         .report = {.digest = {{number}}, .label = LABEL_SPAM},
                         .tokens = rig->tokens};
    Lane lane = {0};
    learning_submit(rig->models, &lane, &feedback);
    g_assert_true(learning_wait(rig->models, &feedback, NULL));
}

/* How many reports the model has. Every tally must be from that same state. */
static int64_t look(Rig *rig, const char *model)
{
    g_autoptr(ModelCounts) counts = cache_look_up(rig->cache, model, rig->tokens, NULL);
    g_assert_nonnull(counts);
    const Totals *totals = &counts->totals;
    for (size_t i = 0; i < WIDE; i++)
        g_assert_true((int64_t)counts->tallies[i].of[LABEL_SPAM] * WIDE ==
                      totals->mass[LABEL_SPAM]);
    return totals->messages[LABEL_SPAM];
}

static bool is_cached(Rig *rig, const char *model)
{
    uint64_t hits = cache_usage(rig->cache).hits;
    look(rig, model);
    return cache_usage(rig->cache).hits > hits;
}

static void test_keeps_what_was_used_last(Rig *rig, const void *unused G_GNUC_UNUSED)
{
    const char *const models[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        report(rig, models[i], 0);
        g_assert_cmpint(look(rig, models[i]), ==, 1);
        g_assert_true(is_cached(rig, "a"));
        g_assert_cmpuint(cache_usage(rig->cache).bytes, <=, SMALL_CACHE);
    }
    g_assert_true(is_cached(rig, "h"));
    g_assert_false(is_cached(rig, "b"));
}

static void test_full_cache_waits_for_a_model_to_be_busy(Rig *rig, const void *unused G_GNUC_UNUSED)
{
    report(rig, "a", 0);
    report(rig, "b", 0);
    report(rig, "stranger", 0);
    look(rig, "a");
    look(rig, "b");
    cache_set_size(rig->cache, cache_usage(rig->cache).bytes);
    g_assert_cmpint(look(rig, "stranger"), ==, 1);
    g_assert_true(is_cached(rig, "a"));
    g_assert_true(is_cached(rig, "b"));
    for (int i = 0; i < 100; i++)
        g_assert_cmpint(look(rig, "stranger"), ==, 1);
    g_assert_true(is_cached(rig, "stranger"));
    g_assert_false(is_cached(rig, "a"));
}

static void test_serves_a_model_larger_than_itself(Rig *rig, const void *unused G_GNUC_UNUSED)
{
    report(rig, "a", 0);
    for (size_t size = SMALL_CACHE / 8; size > 0; size /= 16) {
        cache_set_size(rig->cache, size);
        g_assert_cmpint(look(rig, "a"), ==, 1);
        g_assert_false(is_cached(rig, "a"));
        g_assert_cmpuint(cache_usage(rig->cache).bytes, <=, size);
    }
}

static void test_made_up_addresses_push_out_no_model(Rig *rig, const void *unused G_GNUC_UNUSED)
{
    report(rig, "a", 0);
    look(rig, "a");
    look(rig, "first");
    g_assert_true(is_cached(rig, "first"));
    g_autoptr(Tokens) none = tokens_new(0);
    for (int i = 0; i < 20000; i++) {
        g_autofree char *name = g_strdup_printf("user%d", i);
        g_autoptr(ModelCounts) counts = cache_look_up(rig->cache, name, none, NULL);
        g_assert_nonnull(counts);
    }
    g_assert_true(is_cached(rig, "a"));
    g_assert_false(is_cached(rig, "first"));
}

static void *read_until_finished(void *data)
{
    Rig *rig = data;
    for (unsigned round = 1; !rig->is_finished; round++) {
        int acknowledged = rig->acknowledged;
        g_assert_cmpint(look(rig, "a"), >=, acknowledged);
        if (round % 50 == 0)
            cache_clear(rig->cache);
    }
    return NULL;
}

static void test_readers_see_what_is_acknowledged(Rig *rig, const void *unused G_GNUC_UNUSED)
{
    GThread *readers[READERS];
    for (size_t i = 0; i < READERS; i++)
        readers[i] = g_thread_new("reader", read_until_finished, rig);
    for (uint8_t number = 0; number < 60; number++) {
        report(rig, "a", number);
        rig->acknowledged++;
    }
    rig->is_finished = true;
    for (size_t i = 0; i < READERS; i++)
        g_thread_join(readers[i]);
    g_assert_cmpint(look(rig, "a"), ==, 60);
}

static GMutex gate;
static GString *turns;

static void take_turn(Batch *batch G_GNUC_UNUSED, void *name)
{
    g_mutex_lock(&gate);
    g_string_append(turns, name);
    g_mutex_unlock(&gate);
}

static void test_lanes_take_turns(Rig *rig, const void *unused G_GNUC_UNUSED)
{
    Lane bulk = {0};
    Lane single = {0};
    Job jobs[] = {{take_turn, .data = "1"},
                  {take_turn, .data = "2"},
                  {take_turn, .data = "3"},
                  {take_turn, .data = "4"},
                  {take_turn, .data = "!"}};
    turns = g_string_new("");
    g_mutex_lock(&gate);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        writer_submit(rig->writer, i < 4 ? &bulk : &single, &jobs[i]);
    g_mutex_unlock(&gate);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        g_assert_true(writer_wait(rig->writer, &jobs[i], NULL));
    /* The first may have begun before the others came. */
    g_assert_true(g_str_equal(turns->str, "1!234") || g_str_equal(turns->str, "12!34"));
    g_string_free(turns, TRUE);
}

static void add(const char *path, void (*test)(Rig *, const void *))
{
    g_test_add(path, Rig, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add("/cache/keeps-what-was-used-last", test_keeps_what_was_used_last);
    add("/cache/waits-for-a-model-to-be-busy", test_full_cache_waits_for_a_model_to_be_busy);
    add("/cache/serves-a-model-larger-than-itself", test_serves_a_model_larger_than_itself);
    add("/cache/made-up-addresses-push-out-no-model", test_made_up_addresses_push_out_no_model);
    add("/cache/concurrent-readers-see-what-is-acknowledged",
        test_readers_see_what_is_acknowledged);
    add("/writer/concurrent-lanes-take-turns", test_lanes_take_turns);
    return g_test_run();
}
