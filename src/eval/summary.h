/* The figures of one trial, and the two ways to print them. A rate of no messages is NaN. */
#pragma once

#include "eval/trial.h"

enum {
    SCORE_BINS = 10,  /* of equal width */
    LENGTH_BINS = 12, /* each twice as wide as the one before */
    CUTOFFS = 9,
};

typedef struct LabelFigures {
    const char *name;
    unsigned messages;
    unsigned choices[LABEL_COUNT + LABELS_MAX]; /* by label: its row of the confusion matrix */
    unsigned chosen;                            /* the sum of its column */
    double precision, recall, f1;
    unsigned verdicts[VERDICT_COUNT];
    unsigned scores[SCORE_BINS];
    unsigned lengths[LENGTH_BINS];
} LabelFigures;

typedef struct Cutoff {
    double threshold;
    unsigned errors[LABEL_COUNT]; /* ham flagged, spam missed */
    double percent[LABEL_COUNT];
} Cutoff;

typedef struct Summary {
    unsigned messages;
    unsigned untrained; /* left out, since the daemon would have given no verdict */
    bool is_trained;    /* if never, no message is left out */
    double accuracy;
    double precision, recall, f1; /* of spam; with other labels, the mean over all */
    bool is_binary;               /* only then do scores, verdicts and the next three count */
    double roc_area_above;        /* 1-ROCA, in percent */
    Cutoff cutoffs[CUTOFFS];
    Thresholds advice;
    unsigned label_count;
    LabelFigures labels[];
} Summary;

/* Borrows the names in `labels`. Free it with g_free. */
Summary *summary_new(const GArray *predictions, const Labels *labels);

/* False for ham and spam in a corpus that has other labels instead. */
bool summary_has_label(const Summary *summary, unsigned label);

/* The shortest message that falls in `bin`, in bytes. */
size_t summary_length_of_bin(unsigned bin);

void summary_print_text(const Summary *summary, const char *method);
void summary_print_json(const Summary *summary, const char *method);
