/* One model's view of one message, and the score that a user's and the site's give together. */
#pragma once

#include "bayes/evidence.h"

#include <stdbool.h>

typedef struct View {
    Method method; /* that the model's counts were made with */
    Evidence *evidence;
} View;

void view_clear(View *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(View, view_clear)

/* What the classifier is to be given. It borrows from the two views. */
typedef struct Blend {
    Method method;
    const Evidence *own;
    const Evidence *site; /* NULL if `own` stands alone */
    bool is_personal;     /* false if `own` is the site's */
} Blend;

/* `user` is NULL to score with the site's model alone. */
Blend view_blend(const View *user, const View *site);

/* The site's evidence if a model made with `method` can build on it, or NULL. */
const Evidence *view_as_base(const View *site, Method method);

typedef struct Score {
    double log_odds; /* 0 unless trained */
    bool is_trained;
    bool is_personal;
} Score;

Score view_score(const Tokens *tokens, const View *user, const View *site);
