/* The parts of what `hamsift explain` prints. `summary` is the last line of the daemon's reply, and
 * `tokens` are its other lines, from the most spam-like to the least. Private to this folder. */
#pragma once

#include <jansson.h>

/* The verdict, and whose rule, report or training decided it. */
void explain_grounds(const json_t *summary);

/* What counted on each side, for someone who knows nothing of tokens. */
void explain_topics(const json_t *summary, const json_t *tokens);

/* Each token, with its weight and its counts. */
void explain_table(const json_t *tokens);
