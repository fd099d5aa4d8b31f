/* Textbook naive Bayes for any number of labels, trained once. For comparison only. */
#pragma once

#include "bayes/model_counts.h"
#include "eval/corpus.h"

typedef enum Form {
    FORM_MULTINOMIAL = METHOD_MULTINOMIAL,
    FORM_BOOLEAN = METHOD_BOOLEAN,
    FORM_TFIDF,    /* multinomial over TF-IDF weights, scaled to length 1 for each message */
    FORM_GAUSSIAN, /* over a sample's measures */
} Form;

typedef struct Baseline Baseline;

Baseline *baseline_train(Form form, const Corpus *corpus, unsigned label_count);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* Fills in the log of each label's joint probability with `sample`. That is minus infinity for a
 * label without training. */
void baseline_score(const Baseline *baseline, const Sample *sample, double *logs);
