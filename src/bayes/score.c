#include "bayes/score.h"

#include <math.h>

enum { MARGIN = 4, WEIGHT_MAX = 8 };

static const Totals no_totals;

bool score_is_trained(const Evidence *own, const Evidence *site)
{
    const Totals *shared = site ? &site->totals : &no_totals;
    for (Label label = 0; label < LABEL_COUNT; label++)
        if (own->totals.messages[label] + shared->messages[label] < SCORE_MIN_REPORTS)
            return false;
    return true;
}

/* The log-odds with the message counted `extra[label]` more times. */
static double sum(Method method, const Tokens *tokens, const Evidence *own, const Evidence *site,
                  const double *extra, double *parts)
{
    const Totals *shared = site ? &site->totals : &no_totals;
    double mass[LABEL_COUNT];
    double messages[LABEL_COUNT];
    double vocabulary = (double)MAX(own->totals.vocabulary, shared->vocabulary);
    for (Label label = 0; label < LABEL_COUNT; label++) {
        mass[label] = (double)(own->totals.mass[label] + shared->mass[label]) +
                      extra[label] * (double)tokens->count +
                      (method == METHOD_MARGIN ? 1 : vocabulary);
        messages[label] = (double)MAX(1, own->totals.messages[label] + shared->messages[label]);
    }
    double mean = (mass[LABEL_HAM] + mass[LABEL_SPAM]) / 2;
    double total = method == METHOD_MARGIN ? 0 : log(messages[LABEL_SPAM] / messages[LABEL_HAM]);
    for (size_t i = 0; i < tokens->count; i++) {
        double of[LABEL_COUNT];
        for (Label label = 0; label < LABEL_COUNT; label++)
            of[label] =
                extra[label] + own->tallies[i].of[label] + (site ? site->tallies[i].of[label] : 0);
        double part = 0;
        if (method == METHOD_MARGIN)
            part = log((of[1] * mean / mass[1] + 1) / (of[0] * mean / mass[0] + 1)) /
                   sqrt((double)tokens->count);
        else if (of[0] + of[1] > 0)
            part = log((of[1] + 1) / mass[1] * mass[0] / (of[0] + 1)) *
                   (method == METHOD_MULTINOMIAL ? tokens->occurrences[i] : 1);
        total += part;
        if (parts)
            parts[i] = part;
    }
    return total;
}

static const double no_extra[LABEL_COUNT];

double score_log_odds(Method method, const Tokens *tokens, const Evidence *own,
                      const Evidence *site)
{
    return sum(method, tokens, own, site, no_extra, NULL);
}

double score_probability(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

double score_explain(Method method, const Tokens *tokens, const Evidence *own, const Evidence *site,
                     double *parts)
{
    sum(method, tokens, own, site, no_extra, parts);
    double mine = 0;
    double all = 0;
    for (size_t i = 0; site && i < tokens->count; i++) {
        double counted = (double)own->tallies[i].of[LABEL_HAM] + own->tallies[i].of[LABEL_SPAM];
        double shared = (double)site->tallies[i].of[LABEL_HAM] + site->tallies[i].of[LABEL_SPAM];
        mine += counted > 0 ? fabs(parts[i]) * counted / (counted + shared) : 0;
        all += fabs(parts[i]);
    }
    return site ? (all > 0 ? mine / all : 0) : 1;
}

uint32_t score_weigh(Method method, const Tokens *tokens, Label label, const Evidence *own,
                     const Evidence *site)
{
    if (method != METHOD_MARGIN)
        return 1;
    double extra[LABEL_COUNT] = {0};
    double side = label == LABEL_SPAM ? 1 : -1;
    while (extra[label] < WEIGHT_MAX && side * sum(method, tokens, own, site, extra, NULL) < MARGIN)
        extra[label]++;
    return (uint32_t)extra[label];
}
