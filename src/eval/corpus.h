/* Labelled mail, read into memory as tokens. */
#pragma once

#include "model/learning.h"

#include <stdbool.h>

enum { LABELS_MAX = 100 };

/* The labels that some corpora share, by number. Ham and spam have the numbers of `Label`. */
typedef GPtrArray Labels;
Labels *labels_new(void);

/* Numbers that describe the bytes of a message, for the Gaussian baseline. */
typedef enum Measure {
    MEASURE_LENGTH,
    MEASURE_LINKS,
    MEASURE_CAPITALS,
    MEASURE_DIGITS,
    MEASURE_PUNCTUATION,
    MEASURE_COUNT,
} Measure;

typedef struct Sample {
    unsigned label;
    Feedback feedback; /* as a report of it would be read: its digest and its tokens */
    size_t size;       /* in bytes */
    double measures[MEASURE_COUNT];
} Sample;

/* Of Sample, in the order in which to use them. */
typedef GPtrArray Corpus;

/* Reads lines of `LABEL PATH`, each PATH being one message, relative to the index. New labels join
 * `labels`; if `is_binary`, they are an error. */
Corpus *corpus_read_index(const char *path, Labels *labels, bool is_binary, GError **error);

/* Reads the mailboxes in each label's NULL-terminated list, and mixes their messages in a fixed
 * order. What cannot be read is left out, with a warning. */
Corpus *corpus_read_mailboxes(char **const paths[LABEL_COUNT], GError **error);
