/* Made-up messages and models for the classifier's tests. */
#pragma once

#include "bayes/count_table.h"
#include "bayes/model_counts.h"

/* From a fixed seed. */
int random_below(int end);

/* Between the hashes of two numbers, so that they spread as real ones do. */
enum { SPACING = 1 << 17 };

/* Up to `size` tokens of the main kinds, drawn from the `span` numbers that start at `first`. */
Tokens *random_tokens(size_t size, int first, int span);

/* A message whose vocabulary is half its label's own, and half shared with the other label. */
Tokens *random_message(Label label);

typedef struct Counts {
    CountTable *table;
    Totals totals;
    double shift;
} Counts;

ModelCounts *counts_look_up(const Counts *counts, Method method, const Tokens *tokens);
void counts_add(Counts *counts, Method method, const Tokens *tokens, const Report *report);
