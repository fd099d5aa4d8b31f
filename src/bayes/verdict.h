/* From a score to a verdict. */
#pragma once

/* From the mildest to the harshest. */
typedef enum Verdict {
    VERDICT_HAM,
    VERDICT_UNTRAINED,
    VERDICT_UNSCANNED,
    VERDICT_UNSURE,
    VERDICT_SPAM,
    VERDICT_COUNT,
} Verdict;

extern const char *const verdict_names[VERDICT_COUNT];

typedef struct Thresholds {
    double ham;  /* at or below */
    double spam; /* at or above */
} Thresholds;

#define THRESHOLDS_DEFAULT ((Thresholds){.ham = 0.1, .spam = 0.9})

/* Ham, unsure or spam, for a score from 0 to 1. */
Verdict verdict_of(double score, Thresholds thresholds);
