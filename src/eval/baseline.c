#include "eval/baseline.h"

#include "bayes/textbook.h"

#include <math.h>

/* Keeps a measure that never varied in training from ruling a label out. */
#define VARIANCE_MIN 1e-6

typedef struct Term {
    double messages;
    double counts[]; /* by label */
} Term;

typedef struct Class {
    TextbookClass counted;
    double sums[MEASURE_COUNT];
    double squares[MEASURE_COUNT];
} Class;

struct Baseline {
    Form form;
    double messages;
    GHashTable *terms; /* by hash */
    unsigned label_count;
    Class classes[];
};

static Term *find_term(const Baseline *baseline, uint32_t hash)
{
    return g_hash_table_lookup(baseline->terms, GUINT_TO_POINTER(hash));
}

/* How much each token counts; 0 for one that training did not see. */
static double *amounts_of(const Baseline *baseline, const Tokens *tokens)
{
    double *amounts = g_new0(double, tokens->count);
    double squares = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        const Term *term = find_term(baseline, tokens->hashes[i]);
        if (term)
            amounts[i] = baseline->form == FORM_BOOLEAN ? 1 : tokens->occurrences[i];
        if (term && baseline->form == FORM_TFIDF)
            amounts[i] *= 1 + log((1 + baseline->messages) / (1 + term->messages));
        squares += amounts[i] * amounts[i];
    }
    for (size_t i = 0; baseline->form == FORM_TFIDF && squares > 0 && i < tokens->count; i++)
        amounts[i] /= sqrt(squares);
    return amounts;
}

static void add_terms(Baseline *baseline, const Tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++) {
        Term *term = find_term(baseline, tokens->hashes[i]);
        if (!term) {
            term = g_malloc0(sizeof(Term) + baseline->label_count * sizeof(double));
            g_hash_table_insert(baseline->terms, GUINT_TO_POINTER(tokens->hashes[i]), term);
        }
        term->messages++;
    }
}

static void add_sample(Baseline *baseline, const Sample *sample)
{
    Class *class = &baseline->classes[sample->label];
    class->counted.messages++;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        class->sums[measure] += sample->measures[measure];
        class->squares[measure] += sample->measures[measure] * sample->measures[measure];
    }
    g_autofree double *amounts = amounts_of(baseline, sample->feedback.tokens);
    for (size_t i = 0; i < sample->feedback.tokens->count; i++) {
        find_term(baseline, sample->feedback.tokens->hashes[i])->counts[sample->label] +=
            amounts[i];
        class->counted.mass += amounts[i];
    }
}

Baseline *baseline_train(Form form, const Corpus *corpus, unsigned label_count)
{
    Baseline *baseline = g_malloc0(sizeof(Baseline) + label_count * sizeof(Class));
    *baseline =
        (Baseline){form, corpus->len, g_hash_table_new_full(NULL, NULL, NULL, g_free), label_count};
    for (guint i = 0; i < corpus->len; i++)
        add_terms(baseline, ((const Sample *)corpus->pdata[i])->feedback.tokens);
    for (guint i = 0; i < corpus->len; i++)
        add_sample(baseline, corpus->pdata[i]);
    return baseline;
}

void baseline_free(Baseline *baseline)
{
    g_hash_table_unref(baseline->terms);
    g_free(baseline);
}

static double log_density(const Class *class, const double *measures)
{
    double sum = 0;
    for (Measure measure = 0; class->counted.messages > 0 && measure < MEASURE_COUNT; measure++) {
        double mean = class->sums[measure] / class->counted.messages;
        double variance =
            class->squares[measure] / class->counted.messages - mean * mean + VARIANCE_MIN;
        sum -= (log(2 * G_PI * variance) + pow(measures[measure] - mean, 2) / variance) / 2;
    }
    return sum;
}

static void add_likelihoods(const Baseline *baseline, const Tokens *tokens, double *logs)
{
    g_autofree double *amounts = amounts_of(baseline, tokens);
    double vocabulary = g_hash_table_size(baseline->terms);
    for (size_t i = 0; i < tokens->count; i++) {
        const Term *term = find_term(baseline, tokens->hashes[i]);
        for (unsigned label = 0; term && label < baseline->label_count; label++)
            logs[label] += textbook_log_likelihood(&baseline->classes[label].counted, vocabulary,
                                                   term->counts[label], amounts[i]);
    }
}

void baseline_score(const Baseline *baseline, const Sample *sample, double *logs)
{
    for (unsigned label = 0; label < baseline->label_count; label++) {
        const Class *class = &baseline->classes[label];
        logs[label] = log(class->counted.messages / baseline->messages);
        if (baseline->form == FORM_GAUSSIAN)
            logs[label] += log_density(class, sample->measures);
    }
    if (baseline->form != FORM_GAUSSIAN)
        add_likelihoods(baseline, sample->feedback.tokens, logs);
}
