#include "bayes/model_counts.h"

enum {
    /* A model has room for this many distinct tokens, and this many more for each report. */
    VOCABULARY_BASE = 1500 * 1000,
    VOCABULARY_PER_REPORT = 100,
    /* One report may take this part of the room that is left. So a flood of huge messages stops
     * counting early, and leaves room for ordinary mail. */
    ROOM_DIVISOR = 32,
};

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

bool model_counts_have_room(const ModelCounts *counts, const Tokens *tokens)
{
    int64_t room = VOCABULARY_BASE + VOCABULARY_PER_REPORT * totals_reports(&counts->totals) -
                   counts->totals.vocabulary;
    size_t allowed = (size_t)MAX(room, 0) / ROOM_DIVISOR;
    size_t unknown = 0;
    for (size_t i = 0; tokens->count > allowed && i < tokens->count; i++)
        unknown += tally_is_zero(counts->tallies[i]);
    return unknown <= allowed;
}

/* Returns the change in the number of tallies that are not zero. */
static inline int add_to(Tally *tally, Label label, int64_t amount)
{
    uint32_t other = tally->of[!label];
    uint32_t before = tally->of[label];
    uint32_t after = tally->of[label] = before + (uint32_t)amount;
    return ((other | after) != 0) - ((other | before) != 0);
}

void model_counts_reweigh(ModelCounts *counts, const Tokens *tokens, Label label, int64_t change)
{
    Totals totals = counts->totals;
    totals.weight[label] += change;
    int64_t mass = 0;
    for (size_t i = 0; change != 0 && i < tokens->count; i++) {
        int64_t amount = change * model_counts_repeats(counts->method, tokens, i);
        totals.vocabulary += add_to(&counts->tallies[i], label, amount);
        mass += amount;
    }
    totals.mass[label] += mass;
    counts->totals = totals;
}

/* A band of filler is counted under both labels. So it is known, which the hold on the very message
 * needs, and has no vote on the mail that the filler was copied from. */
void model_counts_rehold(ModelCounts *counts, const Tokens *tokens, Label label, int64_t change)
{
    if (change == 0)
        return;
    g_autoptr(Tokens) sketch = sketch_of(tokens);
    counts->totals.holds += change;
    for (size_t i = 0; i < SKETCH_SIZE; i++) {
        counts->totals.vocabulary += add_to(&counts->held[i], label, change);
        if (sketch->occurrences[i] == SKETCH_OF_FILLER)
            counts->totals.vocabulary += add_to(&counts->held[i], !label, change);
    }
}

void model_counts_add(ModelCounts *counts, const Tokens *tokens, const Report *report)
{
    counts->totals.messages[report->label]++;
    model_counts_reweigh(counts, tokens, report->label, report->weight);
    model_counts_rehold(counts, tokens, report->label, report->hold);
}

void model_counts_remove(ModelCounts *counts, const Tokens *tokens, const Report *report)
{
    counts->totals.messages[report->label]--;
    model_counts_reweigh(counts, tokens, report->label, -(int64_t)report->weight);
    model_counts_rehold(counts, tokens, report->label, -(int64_t)report->hold);
}
