#include "bayes/margin.h"

#include <math.h>

/* A kind adds its importance times the mean log-ratio of its tokens, so that a long body cannot
 * drown the header or the Subject. */
static const double importance[TOKEN_KINDS] = {
    [TOKEN_FRAME] = 8,     [TOKEN_WORD] = 8, [TOKEN_SUBJECT] = 3.6,
    [TOKEN_OPENING] = 2.4, [TOKEN_PAIR] = 4, [TOKEN_SYMBOL] = 4,
    [TOKEN_LENGTH] = 8,    [TOKEN_STEM] = 8, [TOKEN_SHAPE] = 8,
};

/* Each mean takes in this many tokens without evidence, so that a few tokens decide little. */
#define NEUTRAL_TOKENS 16

/* Counts are divided by their label's mass to this power, and that starts from one message's. */
#define MASS_POWER 0.85
#define FIRST_MASS (1000.0 * MARGIN_UNIT)

/* The site's counts fade to SITE_FACTOR_MIN; half way when each label has this weight. */
#define SITE_FADE_WEIGHT (100.0 * MARGIN_UNIT)
#define SITE_FACTOR_MIN 0.25

/* The terms of the offset, in log-odds. */
#define CAUTION 0.9
#define SCARCE_HAM_CAUTION 36.0
#define ONE_SIDED_USER_WEIGHT (100.0 * MARGIN_UNIT)
#define OFFSET_MIN (-12.0)
#define OFFSET_MAX 1.0 /* so that mail without any evidence is never spam */

/* A product of ratios, each below 2^64, stays finite while it is kept within this. */
#define PRODUCT_MAX 1e200

/* A token's smoothed count under a label is base + own * its own tally + site * the site's. */
typedef struct Mixture {
    double base[LABEL_COUNT];
    double own[LABEL_COUNT];
    double site[LABEL_COUNT];
} Mixture;

double margin_site_factor(const Totals *own)
{
    double corrected = (double)MIN(own->weight[LABEL_HAM], own->weight[LABEL_SPAM]);
    return SITE_FACTOR_MIN + (1 - SITE_FACTOR_MIN) / (1 + corrected / SITE_FADE_WEIGHT);
}

static Mixture mixture_of(const Totals *own, const Totals *site)
{
    double factor = margin_site_factor(own);
    double mass[LABEL_COUNT];
    for (Label label = 0; label < LABEL_COUNT; label++)
        mass[label] = FIRST_MASS + (double)own->mass[label] + factor * (double)site->mass[label];
    double mean = (mass[LABEL_HAM] + mass[LABEL_SPAM]) / 2;
    Mixture mixture;
    for (Label label = 0; label < LABEL_COUNT; label++) {
        mixture.base[label] = 1;
        mixture.own[label] = pow(mean / mass[label], MASS_POWER) / MARGIN_UNIT;
        mixture.site[label] = factor * mixture.own[label];
    }
    return mixture;
}

static inline double ratio_of(const Evidence *evidence, const Mixture *mixture, size_t token)
{
    double counts[LABEL_COUNT];
    for (Label label = 0; label < LABEL_COUNT; label++) {
        counts[label] =
            mixture->base[label] + mixture->own[label] * evidence->own->tallies[token].of[label];
        if (evidence->site)
            counts[label] += mixture->site[label] * evidence->site->tallies[token].of[label];
    }
    return counts[LABEL_SPAM] / counts[LABEL_HAM];
}

static double factor_of(TokenKind kind, const unsigned *sizes)
{
    return importance[kind] / (sizes[kind] + NEUTRAL_TOKENS);
}

/* Multiplies the ratios instead of adding their logarithms, which would take most of the time. */
static double sum_tokens(const Evidence *evidence, const Mixture *mixture)
{
    unsigned sizes[TOKEN_KINDS] = {0};
    double logs[TOKEN_KINDS] = {0};
    double products[TOKEN_KINDS];
    for (TokenKind kind = 0; kind < TOKEN_KINDS; kind++)
        products[kind] = 1;
    for (size_t i = 0; i < evidence->tokens->count; i++) {
        TokenKind kind = token_kind(evidence->tokens->hashes[i]);
        double product = products[kind] * ratio_of(evidence, mixture, i);
        if (G_UNLIKELY(product > PRODUCT_MAX || product < 1 / PRODUCT_MAX)) {
            logs[kind] += log(product);
            product = 1;
        }
        products[kind] = product;
        sizes[kind]++;
    }
    double sum = 0;
    for (TokenKind kind = 0; kind < TOKEN_KINDS; kind++)
        if (sizes[kind] > 0)
            sum += factor_of(kind, sizes) * (logs[kind] + log(products[kind]));
    return sum;
}

/* New mail falls short of the margin, and more so under the label with fewer reports. Flagging ham
 * is the worse error, so scarce ham counts for more than scarce spam. */
static double offset_of(const Totals *own, const Totals *site)
{
    double factor = margin_site_factor(own);
    double reports[LABEL_COUNT];
    for (Label label = 0; label < LABEL_COUNT; label++)
        reports[label] = 1 + (double)own->messages[label] + factor * (double)site->messages[label];
    double scarcity = 1 / sqrt(reports[LABEL_HAM]) - 1 / sqrt(reports[LABEL_SPAM]);
    return log(reports[LABEL_HAM] / reports[LABEL_SPAM]) - SCARCE_HAM_CAUTION * MAX(scarcity, 0) -
           CAUTION;
}

/* Reports of one label alone also push the words that all of a user's mail shares. */
static double one_sided_offset(const Totals *own)
{
    double ham = (double)own->weight[LABEL_HAM];
    double spam = (double)own->weight[LABEL_SPAM];
    return (ham - spam) / (ham + spam + ONE_SIDED_USER_WEIGHT);
}

MarginScore margin_score(const Evidence *evidence, Label label, int64_t extra)
{
    Totals own = evidence->own->totals;
    own.weight[label] += extra;
    own.mass[label] += extra * (int64_t)evidence->tokens->count;
    const Totals *site = model_counts_totals(evidence->site);
    Mixture mixture = mixture_of(&own, site);
    mixture.base[label] += mixture.own[label] * (double)extra;
    double offset = offset_of(&own, site) + (evidence->site ? one_sided_offset(&own) : 0);
    return (MarginScore){sum_tokens(evidence, &mixture), CLAMP(offset, OFFSET_MIN, OFFSET_MAX)};
}

void margin_explain(const Evidence *evidence, double *parts)
{
    const Tokens *tokens = evidence->tokens;
    Mixture mixture = mixture_of(&evidence->own->totals, model_counts_totals(evidence->site));
    unsigned sizes[TOKEN_KINDS] = {0};
    for (size_t i = 0; i < tokens->count; i++)
        sizes[token_kind(tokens->hashes[i])]++;
    for (size_t i = 0; i < tokens->count; i++)
        parts[i] =
            factor_of(token_kind(tokens->hashes[i]), sizes) * log(ratio_of(evidence, &mixture, i));
}
