#include "bayes_support.h"

enum { MESSAGE_SIZE = 120, VOCABULARY = 2000 };

int random_below(int end)
{
    static GRand *chance;
    if (!chance)
        chance = g_rand_new_with_seed(1);
    return g_rand_int_range(chance, 0, end);
}

Tokens *random_tokens(size_t size, int first, int span)
{
    static const TokenKind kinds[] = {TOKEN_FRAME, TOKEN_WORD, TOKEN_STEM, TOKEN_SHAPE};
    g_autofree uint32_t *hashes = g_new(uint32_t, size);
    size_t count = 0;
    for (int number = first; number < first + span && count < size; number++)
        if (random_below(span) < (int)size)
            hashes[count++] = (uint32_t)number * SPACING + kinds[number % G_N_ELEMENTS(kinds)];
    Tokens *tokens = tokens_new(count);
    for (size_t i = 0; i < count; i++) {
        tokens->hashes[i] = hashes[i];
        tokens->occurrences[i] = (uint8_t)(1 + random_below(UINT8_MAX));
    }
    return tokens;
}

Tokens *random_message(Label label)
{
    return random_tokens(MESSAGE_SIZE, label == LABEL_SPAM ? VOCABULARY / 2 : 0, VOCABULARY);
}

ModelCounts *counts_look_up(const Counts *counts, Method method, const Tokens *tokens)
{
    ModelCounts *found = model_counts_new(method, tokens);
    found->totals = counts->totals;
    found->shift = counts->shift;
    count_table_get(counts->table, tokens, found->tallies);
    g_autoptr(Tokens) sketch = sketch_of(tokens);
    count_table_get(counts->table, sketch, found->held);
    return found;
}

void counts_add(Counts *counts, Method method, const Tokens *tokens, const Report *report)
{
    g_autoptr(ModelCounts) found = counts_look_up(counts, method, tokens);
    model_counts_add(found, tokens, report);
    g_autoptr(Tokens) sketch = sketch_of(tokens);
    if (report->hold > 0)
        count_table_put(counts->table, sketch, found->held);
    count_table_put(counts->table, tokens, found->tallies);
    counts->totals = found->totals;
}
