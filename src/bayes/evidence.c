#include "bayes/evidence.h"

const char *const method_names[] = {"margin", "multinomial", "boolean", NULL};

Evidence *evidence_new(const Tokens *tokens)
{
    return g_malloc0(sizeof(Evidence) + tokens->count * sizeof(Tally));
}

static int is_counted(const Tally *tally)
{
    return (tally->of[LABEL_HAM] | tally->of[LABEL_SPAM]) != 0;
}

static void change(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                   int64_t weight)
{
    Totals *totals = &evidence->totals;
    totals->weight[label] += weight;
    for (size_t i = 0; weight != 0 && i < tokens->count; i++) {
        Tally *tally = &evidence->tallies[i];
        int64_t amount = method == METHOD_MULTINOMIAL ? weight * tokens->occurrences[i] : weight;
        totals->vocabulary -= is_counted(tally);
        tally->of[label] += (uint32_t)amount;
        totals->vocabulary += is_counted(tally);
        totals->mass[label] += amount;
    }
}

void evidence_add(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                  uint32_t weight)
{
    evidence->totals.messages[label]++;
    change(evidence, method, tokens, label, weight);
}

void evidence_remove(Evidence *evidence, Method method, const Tokens *tokens, Label label,
                     uint32_t weight)
{
    evidence->totals.messages[label]--;
    change(evidence, method, tokens, label, -(int64_t)weight);
}
