/* The classifier. Pure functions: any thread may call them.
 *
 * `own` is the model in question, and `site` the model that it builds on. `site` is NULL when `own`
 * is the site's model itself, or stands alone. */
#pragma once

#include "bayes/evidence.h"

#include <stdbool.h>

/* Reports of each label that the two models need between them before a score is trusted. */
enum { SCORE_MIN_REPORTS = 20 };

bool score_is_trained(const Evidence *own, const Evidence *site);

/* The calibrated log-odds that the message is spam. Always finite. */
double score_log_odds(Method method, const Tokens *tokens, const Evidence *own,
                      const Evidence *site);

/* From 0 to 1. */
double score_probability(double log_odds);

/* Fills `parts` with what each token adds to the log-odds. Returns the share, from 0 to 1, that
 * `own` has in the score. */
double score_explain(Method method, const Tokens *tokens, const Evidence *own, const Evidence *site,
                     double *parts);

/* A tally as a number of counts, rounded for people to read. */
double score_count(Method method, uint32_t tally);

/* The weight with which a new report must be added to `own`. */
uint32_t score_weigh(Method method, const Tokens *tokens, Label label, const Evidence *own,
                     const Evidence *site);
