#include "bayes/textbook.h"

#include <math.h>

static double count_of(const Evidence *evidence, size_t token, Label label)
{
    double count = evidence->own->tallies[token].of[label];
    return evidence->site ? count + evidence->site->tallies[token].of[label] : count;
}

double textbook_log_likelihood(const TextbookClass *class, double vocabulary, double count,
                               double amount)
{
    return amount * log((count + 1) / (class->mass + vocabulary));
}

double textbook_log_odds(const Evidence *evidence, double *parts)
{
    const Totals *own = &evidence->own->totals;
    const Totals *site = model_counts_totals(evidence->site);
    /* The size of the union is not known, and is at least this. */
    double vocabulary = (double)MAX(own->vocabulary, site->vocabulary);
    TextbookClass classes[LABEL_COUNT];
    for (Label label = 0; label < LABEL_COUNT; label++)
        classes[label] =
            (TextbookClass){(double)MAX(own->messages[label] + site->messages[label], 1),
                            (double)(own->mass[label] + site->mass[label])};
    double sum = log(classes[LABEL_SPAM].messages / classes[LABEL_HAM].messages);
    for (size_t i = 0; i < evidence->tokens->count; i++) {
        double spam = count_of(evidence, i, LABEL_SPAM);
        double ham = count_of(evidence, i, LABEL_HAM);
        double amount = model_counts_repeats(evidence->own->method, evidence->tokens, i);
        double part = 0;
        if (spam + ham > 0)
            part = textbook_log_likelihood(&classes[LABEL_SPAM], vocabulary, spam, amount) -
                   textbook_log_likelihood(&classes[LABEL_HAM], vocabulary, ham, amount);
        sum += part;
        if (parts)
            parts[i] = part;
    }
    return sum;
}
