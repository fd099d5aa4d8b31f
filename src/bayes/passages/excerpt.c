#include "bayes/passages/excerpt.h"

static ModelCounts *take_counts(const ModelCounts *whole, const uint32_t *origins, size_t count)
{
    if (!whole)
        return NULL;
    ModelCounts *counts = g_malloc(sizeof *counts + count * sizeof(Tally));
    *counts = *whole;
    for (size_t i = 0; i < count; i++)
        counts->tallies[i] = whole->tallies[origins[i]];
    return counts;
}

Excerpt excerpt_of(const Evidence *whole, const bool *is_taken)
{
    const Tokens *all = whole->tokens;
    const uint8_t *flags = is_taken ? (const uint8_t *)is_taken : all->occurrences;
    uint32_t *origins = g_new(uint32_t, all->count + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        origins[count] = i;
        count += flags[i] != 0;
    }
    Excerpt excerpt = {*whole, tokens_new(count), origins};
    for (size_t i = 0; i < count; i++) {
        excerpt.tokens->hashes[i] = all->hashes[origins[i]];
        excerpt.tokens->occurrences[i] = MAX(all->occurrences[origins[i]], 1);
    }
    excerpt.evidence.tokens = excerpt.tokens;
    excerpt.evidence.own = take_counts(whole->own, origins, count);
    excerpt.evidence.site = take_counts(whole->site, origins, count);
    return excerpt;
}

void excerpt_clear(Excerpt *excerpt)
{
    evidence_clear(&excerpt->evidence);
    g_clear_pointer(&excerpt->tokens, g_free);
    g_clear_pointer(&excerpt->origins, g_free);
}
