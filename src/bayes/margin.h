/* The score of the margin method. docs/scoring.md explains it. */
#pragma once

#include "bayes/evidence.h"

/* Weights and tallies are fixed-point numbers, and this stands for one count. */
enum { MARGIN_UNIT = 64 };

/* The log-odds before calibration are the sum of the two. */
typedef struct MarginScore {
    double tokens;
    double offset; /* makes up for lopsided training */
} MarginScore;

/* The score if `extra`, which may be negative, were added to the message's weight under `label`. */
MarginScore margin_score(const Evidence *evidence, Label label, int64_t extra);

/* The same as calibrated log-odds. */
double margin_log_odds(const Evidence *evidence, Label label, int64_t extra);

/* Fills `parts` with what each token adds to the score. */
void margin_explain(const Evidence *evidence, double *parts);

/* The factor on the site's counts under a user's model with these totals. */
double margin_site_factor(const Totals *own);
