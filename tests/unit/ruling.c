/* How the rulings for several recipients become one. */
#include "filter/ruling.h"

enum { RECIPIENTS = 5, ROUNDS = 3000 };

/* From few values, so that ties are common. */
static Ruling random_ruling(GRand *chance)
{
    Rules rules = {
        .thresholds = {.ham = 0.1, .spam = g_rand_boolean(chance) ? 0.6 : 0.9},
        .action = g_rand_int_range(chance, 0, 8) ? ACTION_REJECT : ACTION_TEMPFAIL,
        .action_threshold = 0.95,
    };
    int kind = g_rand_int_range(chance, 0, 12);
    Score score = {kind < 2 ? 0 : MIN(2 * kind - 8, 6), .is_trained = kind > 1,
                   .is_personal = g_rand_boolean(chance)};
    return kind == 0 ? ruling_unscanned(&rules) : ruling_of(score, &rules);
}

static Ruling combine(const Ruling *rulings, size_t first, size_t step)
{
    Ruling shared = rulings[first];
    for (size_t i = 1; i < RECIPIENTS; i++)
        shared = ruling_combine(&shared, &rulings[(first + i * step) % RECIPIENTS]);
    return shared;
}

static void assert_same_headers(const Ruling *a, const Ruling *b)
{
    Header expected[HEADER_COUNT];
    Header got[HEADER_COUNT];
    size_t count = ruling_headers(a, false, expected);
    g_assert_cmpuint(ruling_headers(b, false, got), ==, count);
    for (size_t i = 0; i < count; i++)
        g_assert_cmpstr(got[i].value, ==, expected[i].value);
}

static void test_mildest_in_any_order(void)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    unsigned actions = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Ruling rulings[RECIPIENTS];
        Verdict mildest = VERDICT_SPAM;
        bool all_agree = true;
        for (size_t i = 0; i < RECIPIENTS; i++) {
            rulings[i] = random_ruling(chance);
            mildest = MIN(mildest, rulings[i].verdict);
            all_agree = all_agree && rulings[i].action == rulings[0].action;
        }
        Ruling shared = combine(rulings, 0, 1);
        g_assert_cmpint(shared.verdict, ==, mildest);
        g_assert_cmpint(shared.action, ==, all_agree ? rulings[0].action : ACTION_NONE);
        actions += shared.action != ACTION_NONE;
        for (size_t step = 1; step < RECIPIENTS; step++) {
            Ruling reordered = combine(rulings, step, step);
            g_assert_cmpint(reordered.action, ==, shared.action);
            assert_same_headers(&shared, &reordered);
        }
    }
    g_assert_cmpuint(actions, >, 0);
}

static void test_headers(void)
{
    static const struct {
        Score score;
        const char *headers;
    } cases[] = {
        {{3, true, true}, "YES|Yes, score=0.953 required=0.900|spam; score=0.953; model=personal|"},
        {{0, true, false}, "No, score=0.500 required=0.900|unsure; score=0.500; model=site|"},
        {{-3, true, false}, "No, score=0.047 required=0.900|ham; score=0.047; model=site|"},
        {{0, false, false}, "No, required=0.900|untrained; score=0.500; model=site|"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ruling ruling = ruling_of(cases[i].score, &(Rules){.thresholds = {0.1, 0.9}});
        Header headers[HEADER_COUNT];
        g_autoptr(GString) text = g_string_new("");
        for (size_t h = 0, count = ruling_headers(&ruling, false, headers); h < count; h++)
            g_string_append_printf(text, "%s|", headers[h].value);
        g_assert_cmpstr(text->str, ==, cases[i].headers);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ruling/mildest-in-any-order", test_mildest_in_any_order);
    g_test_add_func("/ruling/headers", test_headers);
    return g_test_run();
}
