#include "bayes/count_table.h"

#include <stdbool.h>
#include <stdlib.h>

enum { FIRST_BITS = 8, PREFETCH_AHEAD = 16 };

/* Open addressing, at most half full. Hash 0 marks a free slot, so that token has a slot of its
 * own after the others. */
struct CountTable {
    Count *slots;
    unsigned bits;
    size_t used;
    bool holds_zero;
    uint64_t multiplier; /* random, so that no sender can choose words that collide */
};

static size_t capacity(const CountTable *table)
{
    return (size_t)1 << table->bits;
}

static size_t home(const CountTable *table, uint32_t hash)
{
    return (size_t)(hash * table->multiplier >> (64 - table->bits));
}

/* The slot that holds `hash`, or the free one where it belongs. */
static Count *find(const CountTable *table, uint32_t hash)
{
    if (hash == 0)
        return &table->slots[capacity(table)];
    size_t at = home(table, hash);
    while (table->slots[at].hash != hash && table->slots[at].hash != 0)
        at = (at + 1) & (capacity(table) - 1);
    return &table->slots[at];
}

static void resize(CountTable *table, unsigned bits)
{
    g_autofree Count *old = table->slots;
    size_t old_capacity = capacity(table);
    table->bits = bits;
    table->slots = g_new0(Count, capacity(table) + 1);
    for (size_t i = 0; i <= old_capacity; i++)
        if (old[i].hash != 0 || i == old_capacity)
            *find(table, old[i].hash) = old[i];
}

CountTable *count_table_new(void)
{
    CountTable *table = g_new0(CountTable, 1);
    table->bits = FIRST_BITS;
    table->slots = g_new0(Count, capacity(table) + 1);
    table->multiplier = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    return table;
}

void count_table_free(CountTable *table)
{
    if (table)
        g_free(table->slots);
    g_free(table);
}

void count_table_get(const CountTable *table, const Tokens *tokens, Tally *tallies)
{
    for (size_t i = 0; i < tokens->count; i++) {
        if (i + PREFETCH_AHEAD < tokens->count)
            __builtin_prefetch(&table->slots[home(table, tokens->hashes[i + PREFETCH_AHEAD])]);
        const Count *slot = find(table, tokens->hashes[i]);
        if (tokens->hashes[i] == 0 ? table->holds_zero : slot->hash != 0)
            tallies[i] = slot->tally;
    }
}

void count_table_put(CountTable *table, const Tokens *tokens, const Tally *tallies)
{
    while (2 * (table->used + tokens->count) > capacity(table))
        resize(table, table->bits + 1);
    for (size_t i = 0; i < tokens->count; i++) {
        Count *slot = find(table, tokens->hashes[i]);
        table->used += slot->hash != tokens->hashes[i];
        table->holds_zero |= tokens->hashes[i] == 0;
        *slot = (Count){.hash = tokens->hashes[i], .tally = tallies[i]};
    }
}

static int by_hash(const void *left, const void *right)
{
    uint32_t a = ((const Count *)left)->hash;
    uint32_t b = ((const Count *)right)->hash;
    return (a > b) - (a < b);
}

Count *count_table_drain(CountTable *table, size_t *count)
{
    Count *counts = g_steal_pointer(&table->slots);
    *count = 0;
    for (size_t i = 0; i < capacity(table) + table->holds_zero; i++)
        if (counts[i].hash != 0 || i == capacity(table))
            counts[(*count)++] = counts[i];
    count_table_free(table);
    qsort(counts, *count, sizeof *counts, by_hash);
    return g_renew(Count, counts, *count);
}
