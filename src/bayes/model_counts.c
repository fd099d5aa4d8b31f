#include "bayes/model_counts.h"

const char *const method_names[] = {"margin", "multinomial", "boolean", NULL};

ModelCounts *model_counts_new(Method method, const Tokens *tokens)
{
    ModelCounts *counts = g_malloc0(sizeof *counts + tokens->count * sizeof(Tally));
    counts->method = method;
    return counts;
}

const Totals *model_counts_totals(const ModelCounts *counts)
{
    static const Totals none;
    return counts ? &counts->totals : &none;
}

void model_counts_reweigh(ModelCounts *counts, const Tokens *tokens, Label label, int64_t change)
{
    Totals totals = counts->totals;
    totals.weight[label] += change;
    int64_t mass = 0;
    for (size_t i = 0; change != 0 && i < tokens->count; i++) {
        Tally *tally = &counts->tallies[i];
        int64_t amount = change * model_counts_repeats(counts->method, tokens, i);
        uint32_t other = tally->of[!label];
        uint32_t before = tally->of[label];
        uint32_t after = tally->of[label] = before + (uint32_t)amount;
        totals.vocabulary += ((other | after) != 0) - ((other | before) != 0);
        mass += amount;
    }
    totals.mass[label] += mass;
    counts->totals = totals;
}

void model_counts_add(ModelCounts *counts, const Tokens *tokens, Label label, uint32_t weight)
{
    counts->totals.messages[label]++;
    model_counts_reweigh(counts, tokens, label, weight);
}

void model_counts_remove(ModelCounts *counts, const Tokens *tokens, Label label, uint32_t weight)
{
    counts->totals.messages[label]--;
    model_counts_reweigh(counts, tokens, label, -(int64_t)weight);
}
