/* Multinomial naive Bayes with add-one smoothing and class priors. */
#pragma once

#include "bayes/evidence.h"

/* What training has seen under one label. */
typedef struct TextbookClass {
    double messages;
    double mass; /* the sum of its tokens' counts */
} TextbookClass;

/* What a token adds to the log-likelihood of `class`, if training counted the token `count` times
 * there and it counts `amount` times in the message. */
double textbook_log_likelihood(const TextbookClass *class, double vocabulary, double count,
                               double amount);

/* The log-odds of spam, over the sum of both models. Tokens that neither knows are left out.
 * `parts` may be NULL; see score_explain. */
double textbook_log_odds(const Evidence *evidence, double *parts);
