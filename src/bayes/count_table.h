/* Tallies by token hash, in memory. One thread at a time. */
#pragma once

#include "base/counts.h"
#include "base/tokens.h"

typedef struct CountTable CountTable;

CountTable *count_table_new(void);
void count_table_free(CountTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CountTable, count_table_free)

/* Overwrites the tally of each token that the table holds, and leaves the others as they are. */
void count_table_get(const CountTable *table, const Tokens *tokens, Tally *tallies);

/* Stores each token's tally, zero ones too. */
void count_table_put(CountTable *table, const Tokens *tokens, const Tally *tallies);

/* Frees the table, and returns all that it held in ascending order of hash. Free with g_free. */
Count *count_table_drain(CountTable *table, size_t *count);
