/* The classifier. Pure functions: any thread may call them. */
#pragma once

#include "bayes/evidence.h"

#include <stdbool.h>

/* Reports of each label that a user's model and the site's need between them before a score is
 * trusted. */
enum { SCORE_MIN_REPORTS = 20 };

typedef struct Score {
    double log_odds;  /* that the message is spam */
    bool is_trained;  /* if not, `log_odds` is not to be trusted */
    bool is_personal; /* a user's counts have a part in it */
} Score;

/* A user without reports gets the site's score. */
Score score_of(const Evidence *evidence);

/* From 0 to 1. */
double score_probability(double log_odds);

/* Fills `parts` with what each token adds to the log-odds. Returns the share, from 0 to 1, that a
 * user's counts have in the score. */
double score_explain(const Evidence *evidence, double *parts);

typedef struct ScorePassage {
    char *text; /* NULL unless a passage decided the score. Free it with g_free. */
    bool is_hidden;
    double whole_log_odds; /* of all that the message shows */
} ScorePassage;

/* For tokens that were spelled. */
ScorePassage score_passage(const Evidence *evidence);

/* What to learn in place of the message's tokens, or NULL: see passages/lesson.h. */
Tokens *score_lesson(const Evidence *evidence, Label label);

/* A tally as a number of counts, rounded for people to read. */
double score_count(Method method, uint32_t tally);

/* Sets the weight and the hold with which a new report must be added to `evidence->own`. */
void score_weigh(const Evidence *evidence, Report *report);
