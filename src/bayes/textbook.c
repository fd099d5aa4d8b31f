#include "bayes/textbook.h"

#include <math.h>

static double count_of(const Question *question, size_t token, Label label)
{
    double count = question->own->tallies[token].of[label];
    return question->site ? count + question->site->tallies[token].of[label] : count;
}

double textbook_log_odds(Method method, const Question *question, double *parts)
{
    const Totals *own = &question->own->totals;
    const Totals *site = evidence_totals(question->site);
    /* The size of the union is not known, and is at least this. */
    int64_t vocabulary = MAX(own->vocabulary, site->vocabulary);
    double mass[LABEL_COUNT];
    double messages[LABEL_COUNT];
    for (Label label = 0; label < LABEL_COUNT; label++) {
        mass[label] = (double)(own->mass[label] + site->mass[label] + vocabulary);
        messages[label] = (double)MAX(own->messages[label] + site->messages[label], 1);
    }
    double sum = log(messages[LABEL_SPAM] / messages[LABEL_HAM]);
    for (size_t i = 0; i < question->tokens->count; i++) {
        double spam = count_of(question, i, LABEL_SPAM);
        double ham = count_of(question, i, LABEL_HAM);
        double part = 0;
        if (spam + ham > 0)
            part = evidence_repeats(method, question->tokens, i) *
                   log((spam + 1) / mass[LABEL_SPAM] * mass[LABEL_HAM] / (ham + 1));
        sum += part;
        if (parts)
            parts[i] = part;
    }
    return sum;
}
