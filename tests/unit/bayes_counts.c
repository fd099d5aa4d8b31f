/* The count table, and adding and removing reports. */
#include "bayes/verdict.h"
#include "bayes_support.h"

enum { NUMBERS = 5000, ROUNDS = 60, UNTOUCHED = 7 };

/* The first round holds hash 0, which marks a free slot elsewhere. */
static void test_table_agrees_with_an_array(void)
{
    CountTable *table = count_table_new();
    g_autofree Tally *expected = g_new0(Tally, NUMBERS);
    g_autofree bool *is_held = g_new0(bool, NUMBERS);
    size_t held = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(Tokens) tokens = random_tokens(200, 0, round % 30 == 0 ? 200 : NUMBERS);
        g_autofree Tally *tallies = g_new(Tally, tokens->count);
        for (size_t i = 0; i < tokens->count; i++)
            tallies[i] = (Tally){{UNTOUCHED, UNTOUCHED}};
        count_table_get(table, tokens, tallies);
        for (size_t i = 0; i < tokens->count; i++) {
            size_t number = tokens->hashes[i] / SPACING;
            Tally wanted = is_held[number] ? expected[number] : (Tally){{UNTOUCHED, UNTOUCHED}};
            g_assert_cmpmem(&tallies[i], sizeof(Tally), &wanted, sizeof wanted);
            uint32_t ham = (uint32_t)random_below(2);
            expected[number] = tallies[i] = (Tally){{ham, ham * (uint32_t)random_below(INT32_MAX)}};
            held += !is_held[number];
            is_held[number] = true;
        }
        count_table_put(table, tokens, tallies);
    }
    size_t count;
    g_autofree Count *counts = count_table_drain(table, &count);
    g_assert_cmpuint(count, ==, held);
    for (size_t i = 0; i < count; i++) {
        g_assert_true(i == 0 ? counts[i].hash == 0 : counts[i].hash > counts[i - 1].hash);
        g_assert_cmpmem(&counts[i].tally, sizeof(Tally), &expected[counts[i].hash / SPACING],
                        sizeof(Tally));
    }
}

static void assert_totals_match_tallies(Counts counts)
{
    size_t count;
    g_autofree Count *all = count_table_drain(counts.table, &count);
    int64_t held = 0;
    for (size_t i = 0; i < count; i++) {
        counts.totals.vocabulary -= all[i].tally.of[LABEL_HAM] || all[i].tally.of[LABEL_SPAM];
        for (Label label = 0; label < LABEL_COUNT; label++)
            if (token_kind(all[i].hash) == TOKEN_SKETCH)
                held += all[i].tally.of[label];
            else
                counts.totals.mass[label] -= all[i].tally.of[label];
    }
    g_assert_cmpint(held, ==, counts.totals.holds * SKETCH_SIZE);
    g_assert_cmpint(counts.totals.vocabulary, ==, 0);
    g_assert_cmpint(counts.totals.mass[LABEL_HAM], ==, 0);
    g_assert_cmpint(counts.totals.mass[LABEL_SPAM], ==, 0);
}

static void test_removing_undoes_adding(void)
{
    for (Method method = 0; method_names[method]; method++) {
        Counts counts = {.table = count_table_new()};
        for (int round = 0; round < ROUNDS; round++) {
            Label label = random_below(LABEL_COUNT);
            uint32_t weight = (uint32_t)random_below(4);
            g_autoptr(Tokens) tokens = random_message(label);
            g_autoptr(ModelCounts) before = counts_look_up(&counts, method, tokens);
            Report report = {.label = label, .weight = weight, .hold = (uint32_t)random_below(3)};
            counts_add(&counts, method, tokens, &report);
            g_autoptr(ModelCounts) after = counts_look_up(&counts, method, tokens);
            g_assert_cmpuint(after->tallies[0].of[label] - before->tallies[0].of[label], ==,
                             weight * (method == METHOD_MULTINOMIAL ? tokens->occurrences[0] : 1));
            model_counts_remove(after, tokens, &report);
            size_t size = sizeof(ModelCounts) + tokens->count * sizeof(Tally);
            g_assert_cmpmem(after, size, before, size);
        }
        assert_totals_match_tallies(counts);
    }
}

static void test_thresholds_are_inclusive(void)
{
    g_assert_cmpint(verdict_of(0.1, THRESHOLDS_DEFAULT), ==, VERDICT_HAM);
    g_assert_cmpint(verdict_of(0.11, THRESHOLDS_DEFAULT), ==, VERDICT_UNSURE);
    g_assert_cmpint(verdict_of(0.89, THRESHOLDS_DEFAULT), ==, VERDICT_UNSURE);
    g_assert_cmpint(verdict_of(0.9, THRESHOLDS_DEFAULT), ==, VERDICT_SPAM);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/counts/table-agrees-with-an-array", test_table_agrees_with_an_array);
    g_test_add_func("/counts/removing-undoes-adding", test_removing_undoes_adding);
    g_test_add_func("/verdict/thresholds-are-inclusive", test_thresholds_are_inclusive);
    return g_test_run();
}
