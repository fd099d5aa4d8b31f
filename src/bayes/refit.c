#include "bayes/refit.h"

#include "bayes/count_table.h"
#include "bayes/score.h"

enum { PASSES = 2, DUE_SHARE = 8 };

bool refit_is_due(Method method, const Totals *totals, const Drift *drift)
{
    return method == METHOD_MARGIN && drift->reports > 0 &&
           drift->reports * DUE_SHARE >= totals->messages[LABEL_HAM] + totals->messages[LABEL_SPAM];
}

Calibration refit_weights(Method method, Report *reports, size_t count, RefitLoad load,
                          void *context)
{
    for (size_t i = 0; i < count; i++)
        reports[i].weight = method != METHOD_MARGIN;
    g_autoptr(CountTable) table = count_table_new();
    Totals totals = {0};
    for (size_t step = 0; method == METHOD_MARGIN && step < PASSES * count; step++) {
        Report *report = &reports[step % count];
        const Tokens *tokens = NULL;
        const Evidence *site = NULL;
        if (!load(context, report, &tokens, &site))
            continue;
        g_autoptr(Evidence) own = evidence_new(tokens);
        own->totals = totals;
        count_table_get(table, tokens, own->tallies);
        uint32_t weight = score_weigh(method, tokens, report->label, own, site);
        if (weight == 0)
            continue;
        evidence_add(own, method, tokens, report->label, weight);
        count_table_put(table, tokens, own->tallies);
        totals = own->totals;
        report->weight += weight;
    }
    return (Calibration){0};
}
