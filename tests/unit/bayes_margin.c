/* Properties of the margin method's scores, weights and refits. */
#include "bayes/calibration.h"
#include "bayes/ledger_weights.h"
#include "bayes/margin.h"
#include "bayes/report_hold.h"
#include "bayes/score.h"
#include "bayes/verdict.h"
#include "bayes_support.h"

enum { REPORTS = 300 };

typedef struct Ledger {
    Report reports[REPORTS]; /* an id is an index */
    Tokens *tokens[REPORTS];
    int64_t unreadable; /* an id, or -1 */
    Counts counts;
} Ledger;

static void ledger_free(Ledger *ledger)
{
    for (size_t i = 0; i < REPORTS; i++)
        g_free(ledger->tokens[i]);
    count_table_free(ledger->counts.table);
    g_free(ledger);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

static bool load(void *context, const Report *report, const Tokens **tokens, ModelCounts **site)
{
    Ledger *ledger = context;
    *tokens = ledger->tokens[report->id];
    *site = NULL;
    return report->id != ledger->unreadable;
}

static void refit(Ledger *ledger)
{
    Fitted fitted = ledger_weights_find(METHOD_MARGIN, ledger->reports, REPORTS, load, ledger);
    count_table_free(ledger->counts.table);
    ledger->counts = (Counts){.table = count_table_new(), .shift = fitted.shift};
    for (size_t i = 0; i < REPORTS; i++)
        counts_add(&ledger->counts, METHOD_MARGIN, ledger->tokens[i], &ledger->reports[i]);
    g_assert_cmpmem(&fitted.totals, sizeof(Totals), &ledger->counts.totals, sizeof(Totals));
    count_table_free(fitted.counts);
}

static Ledger *fitted_ledger(void)
{
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){.unreadable = -1, .counts.table = count_table_new()};
    for (int i = 0; i < REPORTS; i++) {
        ledger->reports[i] = (Report){.id = i, .reported = i, .label = random_below(LABEL_COUNT)};
        ledger->tokens[i] = random_message(ledger->reports[i].label);
    }
    refit(ledger);
    return ledger;
}

static void assert_verdict(const Tokens *tokens, ModelCounts *own, ModelCounts *site, Label label)
{
    double score = score_probability(score_of(&(Evidence){tokens, own, .site = site}).log_odds);
    g_assert_cmpint(verdict_of(score, THRESHOLDS_DEFAULT), ==,
                    label == LABEL_SPAM ? VERDICT_SPAM : VERDICT_HAM);
}

static void assert_ledger_says(const Ledger *ledger, const Tokens *tokens, Label label)
{
    g_autoptr(ModelCounts) own = counts_look_up(&ledger->counts, METHOD_MARGIN, tokens);
    assert_verdict(tokens, own, NULL, label);
}

static void test_new_mail_gets_its_label(void)
{
    g_autoptr(Ledger) ledger = fitted_ledger();
    for (int round = 0; round < 100; round++) {
        g_autoptr(Tokens) tokens = random_message(round % LABEL_COUNT);
        assert_ledger_says(ledger, tokens, round % LABEL_COUNT);
    }
}

static Report learn(ModelCounts *own, ModelCounts *site, const Tokens *tokens, Report report)
{
    score_weigh(&(Evidence){tokens, own, .site = site}, &report);
    model_counts_add(own, tokens, &report);
    return report;
}

static void test_a_report_gets_its_verdict_against_all_others(void)
{
    g_autoptr(Ledger) ledger = fitted_ledger();
    for (int round = 0; round < 100; round++) {
        Label label = random_below(LABEL_COUNT);
        g_autoptr(Tokens) tokens = random_message(random_below(LABEL_COUNT));
        g_autoptr(ModelCounts) site = counts_look_up(&ledger->counts, METHOD_MARGIN, tokens);
        g_autoptr(ModelCounts) user = model_counts_new(METHOD_MARGIN, tokens);
        learn(user, site, tokens, (Report){.label = label});
        assert_verdict(tokens, user, site, label);
        learn(site, NULL, tokens, (Report){.label = !label});
        assert_verdict(tokens, site, NULL, !label);
        assert_verdict(tokens, user, site, label);
    }
}

static void test_an_inferred_report_weighs_less_and_is_not_held(void)
{
    g_autoptr(Ledger) ledger = fitted_ledger();
    g_autoptr(Tokens) tokens = random_message(LABEL_HAM);
    g_autoptr(ModelCounts) site = counts_look_up(&ledger->counts, METHOD_MARGIN, tokens);
    model_counts_reweigh(site, tokens, LABEL_HAM, INT64_C(20) * MARGIN_UNIT);
    Report reports[SOURCE_COUNT];
    for (Source source = 0; source < SOURCE_COUNT; source++) {
        g_autoptr(ModelCounts) user = model_counts_new(METHOD_MARGIN, tokens);
        reports[source] =
            learn(user, site, tokens, (Report){.label = LABEL_SPAM, .source = source});
        g_assert_cmpuint(reports[source].hold, ==, source != SOURCE_INFERRED);
    }
    g_assert_cmpuint(reports[SOURCE_INFERRED].weight, >, 0);
    g_assert_cmpuint(reports[SOURCE_INFERRED].weight, <, reports[SOURCE_MOVE].weight);
}

/* Leaves out one token in `period`. */
static Tokens *thinned(const Tokens *tokens, int period)
{
    Tokens *copy = tokens_new(tokens->count);
    copy->count = 0;
    for (size_t i = 0; i < tokens->count; i++)
        if (random_below(period) > 0)
            copy->hashes[copy->count++] = tokens->hashes[i];
    return copy;
}

static double held_log_odds(const Counts *counts, const Tokens *tokens)
{
    g_autoptr(ModelCounts) own = counts_look_up(counts, METHOD_MARGIN, tokens);
    return report_hold_apply(own, 0);
}

static void test_holds_reach_near_copies_and_nothing_else(void)
{
    Counts counts = {.table = count_table_new()};
    for (int round = 0; round < 100; round++) {
        g_autoptr(Tokens) tokens = random_tokens(TOKENS_MAX / 8, 0, TOKENS_MAX);
        g_assert_cmpfloat(held_log_odds(&counts, tokens), ==, 0);
        counts_add(&counts, METHOD_MARGIN, tokens, &(Report){.label = round % 2, .hold = 1});
        g_autoptr(Tokens) copy = thinned(tokens, 20);
        g_assert_cmpfloat(held_log_odds(&counts, copy) * (round % 2 ? 1 : -1), >, 2.2);
    }
    count_table_free(counts.table);
}

/* Ham around `centre` - 7 and spam around `centre` + 7, and then some that is mislabelled. */
static double shift_for(double centre, size_t ham, size_t spam, size_t mislabelled)
{
    size_t count = ham + spam + mislabelled;
    g_autofree Probe *probes = g_new(Probe, count);
    for (size_t i = 0; i < count; i++) {
        double spread = (double)(i % 11) - 5;
        probes[i] = (Probe){i >= ham && i < ham + spam,
                            .log_odds = (float)(centre + spread + (i >= ham ? 7 : -7))};
    }
    return calibration_shift(probes, count);
}

static void test_calibration_follows_the_scores(void)
{
    double shift = shift_for(0, 550, 550, 0);
    g_assert_cmpfloat_with_epsilon(shift_for(-3, 550, 550, 0), shift + 3, 0.3);
    g_assert_cmpfloat_with_epsilon(shift_for(2, 550, 550, 0), shift - 2, 0.5);
    g_assert_cmpfloat_with_epsilon(shift_for(0, 550, 550, 5), shift, 1);
    g_assert_cmpfloat(shift_for(-8, 0, 550, 0), ==, 0);
    g_assert_cmpfloat(shift_for(-3, 550, 0, 0), <=, 0);
}

static void test_a_user_without_reports_scores_as_the_site(void)
{
    g_autoptr(Ledger) ledger = fitted_ledger();
    g_autoptr(Tokens) tokens = random_message(LABEL_SPAM);
    g_autoptr(ModelCounts) site = counts_look_up(&ledger->counts, METHOD_MARGIN, tokens);
    g_autoptr(ModelCounts) user = model_counts_new(METHOD_MARGIN, tokens);
    g_autofree double *parts = g_new(double, tokens->count);
    for (Method method = 0; method_names[method]; method++) {
        user->method = site->method = method;
        g_assert_cmpfloat_with_epsilon(score_of(&(Evidence){tokens, user, .site = site}).log_odds,
                                       score_of(&(Evidence){tokens, site, .site = NULL}).log_odds,
                                       1e-6);
        g_assert_cmpfloat(score_explain(&(Evidence){tokens, user, .site = site}, parts), ==, 0);
    }
}

static void test_the_parts_add_up_at_any_size(void)
{
    for (int round = 0; round < 30; round++) {
        g_autoptr(Tokens) tokens = random_tokens((size_t)1 << round % 16, 0, TOKENS_MAX);
        g_autoptr(ModelCounts) own = model_counts_new(METHOD_MARGIN, tokens);
        g_autoptr(ModelCounts) site = model_counts_new(METHOD_MARGIN, tokens);
        model_counts_reweigh(own, tokens, random_below(LABEL_COUNT), UINT32_MAX >> round);
        own->totals.messages[LABEL_HAM] = own->totals.messages[LABEL_SPAM] = 10;
        site->totals.messages[LABEL_HAM] = 1;
        for (size_t i = 0; i < tokens->count; i++)
            site->tallies[i].of[random_below(LABEL_COUNT)] = (uint32_t)random_below(1000);
        g_autofree double *parts = g_new(double, tokens->count);
        double share = score_explain(&(Evidence){tokens, own, .site = site}, parts);
        g_assert_true(share >= 0 && share <= 1);
        double sum = margin_score(&(Evidence){tokens, own, .site = site}, LABEL_HAM, 0).offset;
        for (size_t i = 0; i < tokens->count; i++)
            sum += parts[i];
        g_assert_cmpfloat_with_epsilon(score_of(&(Evidence){tokens, own, .site = site}).log_odds,
                                       sum, 1e-6);
    }
}

static void test_a_full_tally_takes_no_more(void)
{
    enum { ROOM = 5 };
    g_autoptr(Tokens) tokens = random_message(LABEL_HAM);
    g_autoptr(ModelCounts) own = model_counts_new(METHOD_MARGIN, tokens);
    model_counts_add(
        own, tokens,
        &(Report){.label = LABEL_HAM, .weight = UINT32_MAX, .hold = UINT32_MAX - ROOM});
    model_counts_add(own, tokens, &(Report){.label = LABEL_SPAM, .weight = UINT32_MAX - ROOM});
    Report spam = learn(own, NULL, tokens, (Report){.label = LABEL_SPAM});
    g_assert_cmpuint(spam.weight, ==, ROOM);
    g_assert_cmpuint(spam.hold, ==, ROOM);
    Report ham = learn(own, NULL, tokens, (Report){.label = LABEL_HAM});
    g_assert_cmpuint(ham.weight + ham.hold, ==, 0);
}

static void test_a_refit_ignores_order_and_old_weights(void)
{
    g_autoptr(Ledger) ledger = fitted_ledger();
    uint32_t weights[REPORTS];
    for (size_t i = 0; i < REPORTS; i++) {
        Report *report = &ledger->reports[i];
        weights[i] = report->weight;
        report->weight = (uint32_t)random_below(1000);
        report->reported = report->label * REPORTS + random_below(REPORTS);
    }
    refit(ledger);
    for (size_t i = 0; i < REPORTS; i++)
        g_assert_cmpuint(ledger->reports[i].weight, ==, weights[i]);
}

static void test_a_refit_leaves_out_what_it_cannot_load(void)
{
    g_autoptr(Ledger) ledger = fitted_ledger();
    ledger->reports[7].label = !ledger->reports[7].label;
    ledger->unreadable = 7;
    refit(ledger);
    g_assert_cmpuint(ledger->reports[7].weight, ==, 0);
}

static void test_a_refit_keeps_a_correction_that_many_reports_follow(void)
{
    g_autoptr(Ledger) ledger = fitted_ledger();
    for (size_t i = 0; i < 3; i++)
        ledger->reports[i].label = !ledger->reports[i].label;
    refit(ledger);
    for (size_t i = 0; i < REPORTS; i++)
        assert_ledger_says(ledger, ledger->tokens[i], ledger->reports[i].label);
}

static void test_the_newest_of_contradicting_reports_wins(void)
{
    enum { COPIES = 6 };
    for (size_t newest = 0; newest < COPIES; newest++) {
        g_autoptr(Ledger) ledger = fitted_ledger();
        const Tokens *original = ledger->tokens[0];
        for (size_t i = 0; i < COPIES; i++) {
            Tokens *copy = tokens_unpack(original->hashes, tokens_packed_size(original));
            g_free(ledger->tokens[i + 1]);
            ledger->tokens[i + 1] = copy;
            ledger->reports[i + 1].label = i == newest ? newest % 2 : !(newest % 2);
        }
        ledger->reports[newest + 1].reported = REPORTS;
        refit(ledger);
        assert_ledger_says(ledger, original, newest % 2);
    }
}

/* How many reports are refitted for each one made, over a long run. */
static double refitted_per_report(int64_t weight_each, int spam_in_two)
{
    enum { RUN = 100000 };
    Totals totals = {0};
    Drift drift = {0};
    double refitted = 0;
    for (int made = 1; made <= RUN; made++) {
        Label label = made % 2 < spam_in_two;
        totals.messages[label]++;
        totals.weight[label] += weight_each;
        drift_note(&drift, label, weight_each);
        g_assert_false(drift_calls_for_refit(METHOD_MULTINOMIAL, &totals, &drift));
        if (drift_calls_for_refit(METHOD_MARGIN, &totals, &drift)) {
            refitted += made;
            drift = (Drift){0};
            totals.weight[label] = MIN(totals.weight[label], weight_each * 1000);
            g_assert_false(drift_calls_for_refit(METHOD_MARGIN, &totals, &drift));
        }
    }
    return refitted / RUN;
}

static void test_refits_cost_a_constant_per_report(void)
{
    double mixed = refitted_per_report(MARGIN_UNIT, 1);
    double one_sided = refitted_per_report(MARGIN_UNIT, 2);
    g_assert_cmpfloat(mixed, >, 1);
    g_assert_cmpfloat(mixed, <=, 8);
    g_assert_cmpfloat(one_sided, >, 2 * mixed);
    g_assert_cmpfloat(one_sided, <=, 48);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/margin/new-mail", test_new_mail_gets_its_label);
    g_test_add_func("/margin/report", test_a_report_gets_its_verdict_against_all_others);
    g_test_add_func("/margin/inferred", test_an_inferred_report_weighs_less_and_is_not_held);
    g_test_add_func("/margin/holds", test_holds_reach_near_copies_and_nothing_else);
    g_test_add_func("/margin/calibration", test_calibration_follows_the_scores);
    g_test_add_func("/margin/new-user", test_a_user_without_reports_scores_as_the_site);
    g_test_add_func("/margin/parts", test_the_parts_add_up_at_any_size);
    g_test_add_func("/margin/overflow", test_a_full_tally_takes_no_more);
    g_test_add_func("/refit/order", test_a_refit_ignores_order_and_old_weights);
    g_test_add_func("/refit/unreadable", test_a_refit_leaves_out_what_it_cannot_load);
    g_test_add_func("/refit/correction", test_a_refit_keeps_a_correction_that_many_reports_follow);
    g_test_add_func("/refit/contradiction", test_the_newest_of_contradicting_reports_wins);
    g_test_add_func("/refit/cost", test_refits_cost_a_constant_per_report);
    return g_test_run();
}
