#include "bayes/evidence.h"

const char *const method_names[] = {"margin", "multinomial", "boolean", NULL};

Evidence *evidence_new(const Tokens *tokens)
{
    return g_malloc0(sizeof(Evidence) + tokens->count * sizeof(Tally));
}

const Totals *evidence_totals(const Evidence *evidence)
{
    static const Totals none;
    return evidence ? &evidence->totals : &none;
}

void evidence_reweigh(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                      int64_t change)
{
    Totals totals = evidence->totals;
    totals.weight[label] += change;
    int64_t mass = 0;
    for (size_t i = 0; change != 0 && i < tokens->count; i++) {
        Tally *tally = &evidence->tallies[i];
        int64_t amount = change * evidence_repeats(method, tokens, i);
        uint32_t other = tally->of[!label];
        uint32_t before = tally->of[label];
        uint32_t after = tally->of[label] = before + (uint32_t)amount;
        totals.vocabulary += ((other | after) != 0) - ((other | before) != 0);
        mass += amount;
    }
    totals.mass[label] += mass;
    evidence->totals = totals;
}

void evidence_add(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                  uint32_t weight)
{
    evidence->totals.messages[label]++;
    evidence_reweigh(evidence, method, tokens, label, weight);
}

void evidence_remove(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                     uint32_t weight)
{
    evidence->totals.messages[label]--;
    evidence_reweigh(evidence, method, tokens, label, -(int64_t)weight);
}
