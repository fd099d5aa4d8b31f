/* Multinomial naive Bayes with add-one smoothing and class priors, over the sum of both models. */
#pragma once

#include "bayes/evidence.h"

/* Tokens that neither model knows are left out. `parts` may be NULL; see score_explain. */
double textbook_log_odds(Method method, const Question *question, double *parts);
