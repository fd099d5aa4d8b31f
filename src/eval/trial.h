/* Runs a classifier over labelled mail. */
#pragma once

#include "bayes/verdict.h"
#include "eval/baseline.h"

/* Which messages get reported. */
typedef enum Reporting {
    REPORTING_ALL,
    REPORTING_ERRORS, /* those whose verdict was not their label */
    REPORTING_SPAM,   /* spam whose verdict was not spam */
} Reporting;

typedef struct Trial {
    const Corpus *site; /* trains a model that the one on trial builds on; may be NULL */
    const Corpus *training;
    const Corpus *test; /* if NULL, each training message is scored before it is learned */
    Reporting reporting;
} Trial;

typedef struct Prediction {
    const Sample *sample;
    unsigned choice; /* the most probable label */
    double log_odds; /* of spam; with other labels than spam and ham, of the choice */
    Verdict verdict; /* at the default thresholds */
} Prediction;

/* Each returns a Prediction for each message scored. */
GArray *trial_run(const Trial *trial, Method method, GError **error);
GArray *trial_run_baseline(const Trial *trial, Form form, const Labels *labels);
