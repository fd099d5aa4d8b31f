#include "bayes/margin.h"

#include <math.h>

/* A kind adds its importance times the mean evidence of its tokens, so that a long body cannot
 * drown the header or the Subject. */
static const double importance[TOKEN_KINDS] = {
    [TOKEN_FRAME] = 9,   [TOKEN_WORD] = 11, [TOKEN_SUBJECT] = 5,
    [TOKEN_OPENING] = 3, [TOKEN_PAIR] = 5,  [TOKEN_SYMBOL] = 6,
    [TOKEN_LENGTH] = 10, [TOKEN_STEM] = 10, [TOKEN_SHAPE] = 10,
};

/* The kinds that tell of a message's form rather than its topic. All of a user's mail has much of
 * its form in common, so the user's counts of these tokens under one label are trusted only as far
 * as reports under the other label have had a chance to answer them: by half at this many. */
static const bool is_form[TOKEN_KINDS] = {
    [TOKEN_FRAME] = true, [TOKEN_SYMBOL] = true, [TOKEN_LENGTH] = true, [TOKEN_SHAPE] = true};
#define ANSWERING_REPORTS 2.0

/* A token's log-ratio grows by this share for each unit of its size, to favour clear tokens. */
#define STRETCH 0.3F

/* Common tokens come together and repeat each other, so their evidence is divided by up to this
 * much; half of the way at this count. */
#define COMMON_DIVISOR 1.6F
#define HALF_COMMON_COUNT 10.0F

/* A token's part in the divisor of its kind's mean is 1 as far as it is known: half at this count.
 * Each unit of its log-ratio adds to that, so that strong tokens on both sides leave doubt. Each
 * mean also takes in some tokens without evidence, so that a few tokens decide little. */
#define HALF_KNOWN_COUNT 0.08F
#define PART_PER_LOG_RATIO 0.6F
#define NEUTRAL_TOKENS 16

/* Counts are divided by their label's mass to this power, and that starts from one message's. */
#define MASS_POWER 0.6
#define FIRST_MASS (1000.0 * MARGIN_UNIT)

/* The site's counts fade to SITE_FACTOR_MIN; half way when each label has this weight. */
#define SITE_FADE_WEIGHT (55.0 * MARGIN_UNIT)
#define SITE_FACTOR_MIN 0.17

/* The terms of the offset, in log-odds. */
#define CAUTION 1.2
#define SCARCE_HAM_CAUTION 28.0
#define OFFSET_MIN (-12.0)
#define OFFSET_MAX 1.0
#define CALIBRATED_OFFSET_MAX 2.0 /* so that mail without any evidence is never spam */

/* Reports of spam raise the score of all of a user's mail, and only their good mail can show by how
 * much. So this much of a rise above the site's score is left out at first, and nothing once the
 * user has reported this many good messages. */
#define COMMON_GAIN 6.0
#define CHECKING_HAM 4.0

enum { BLOCK = 64 }; /* tokens whose evidence is worked out side by side */

/* A token's count under a label is own * (its own tally + extra) + site * the site's tally. */
typedef struct Mixture {
    float own[TOKEN_KINDS][LABEL_COUNT];
    float site[LABEL_COUNT];
    int64_t extra[LABEL_COUNT];
} Mixture;

/* Over the tokens of one kind. */
typedef struct KindSum {
    double evidence;
    double divisor;
} KindSum;

double margin_site_factor(const Totals *own)
{
    double corrected = (double)MIN(own->weight[LABEL_HAM], own->weight[LABEL_SPAM]);
    return SITE_FACTOR_MIN + (1 - SITE_FACTOR_MIN) / (1 + corrected / SITE_FADE_WEIGHT);
}

static Mixture mixture_of(const Totals *own, const ModelCounts *site)
{
    double factor = margin_site_factor(own);
    double mass[LABEL_COUNT];
    for (Label label = 0; label < LABEL_COUNT; label++)
        mass[label] = FIRST_MASS + (double)own->mass[label] +
                      factor * (double)model_counts_totals(site)->mass[label];
    double mean = (mass[LABEL_HAM] + mass[LABEL_SPAM]) / 2;
    Mixture mixture = {0};
    for (Label label = 0; label < LABEL_COUNT; label++) {
        double scale = pow(mean / mass[label], MASS_POWER) / MARGIN_UNIT;
        double answers = (double)own->messages[!label];
        double form_scale = site ? scale * answers / (answers + ANSWERING_REPORTS) : scale;
        for (TokenKind kind = 0; kind < TOKEN_KINDS; kind++)
            mixture.own[kind][label] = (float)(is_form[kind] ? form_scale : scale);
        mixture.site[label] = (float)(factor * scale);
    }
    return mixture;
}

/* The logarithm of a positive number, to within 1e-4. Unlike logf, the compiler can vectorize it,
 * which makes scoring several times as fast. */
static inline float quick_log(float number)
{
    enum { FRACTION_BITS = 23, SQUARE_ROOT_OF_HALF = 0x3f3504f3 };
    union {
        float value;
        int32_t bits;
    } near_one = {number};
    int32_t exponent = (near_one.bits - SQUARE_ROOT_OF_HALF) >> FRACTION_BITS;
    near_one.bits -= exponent * (1 << FRACTION_BITS);
    float z = (near_one.value - 1) / (near_one.value + 1);
    return (float)exponent * (float)G_LN2 + 2 * z * (1 + z * z / 3);
}

/* Adds up to BLOCK tokens from `first` on to `sums`, and their evidence to `parts` unless that is
 * NULL. */
static void sum_block(const Evidence *evidence, const Mixture *mixture, size_t first, KindSum *sums,
                      double *parts)
{
    size_t count = MIN(BLOCK, evidence->tokens->count - first);
    const uint32_t *hashes = evidence->tokens->hashes + first;
    float counts[LABEL_COUNT][BLOCK] = {0};
    for (size_t i = 0; i < count; i++) {
        const float *own = mixture->own[token_kind(hashes[i])];
        Tally tally = evidence->own->tallies[first + i];
        counts[LABEL_HAM][i] =
            own[LABEL_HAM] * (float)(tally.of[LABEL_HAM] + mixture->extra[LABEL_HAM]);
        counts[LABEL_SPAM][i] =
            own[LABEL_SPAM] * (float)(tally.of[LABEL_SPAM] + mixture->extra[LABEL_SPAM]);
    }
    for (size_t i = 0; evidence->site && i < count; i++) {
        Tally tally = evidence->site->tallies[first + i];
        counts[LABEL_HAM][i] += mixture->site[LABEL_HAM] * (float)tally.of[LABEL_HAM];
        counts[LABEL_SPAM][i] += mixture->site[LABEL_SPAM] * (float)tally.of[LABEL_SPAM];
    }
    float strength[BLOCK];
    float divisor[BLOCK];
    for (size_t i = 0; i < BLOCK; i++) {
        float log_ratio = quick_log((counts[LABEL_SPAM][i] + 1) / (counts[LABEL_HAM][i] + 1));
        float both = counts[LABEL_SPAM][i] + counts[LABEL_HAM][i];
        strength[i] = log_ratio * (1 + STRETCH * fabsf(log_ratio)) * (both + HALF_COMMON_COUNT) /
                      (COMMON_DIVISOR * both + HALF_COMMON_COUNT);
        divisor[i] = both / (both + HALF_KNOWN_COUNT) + PART_PER_LOG_RATIO * fabsf(log_ratio);
    }
    for (size_t i = 0; i < count; i++) {
        KindSum *sum = &sums[token_kind(hashes[i])];
        sum->evidence += strength[i];
        sum->divisor += divisor[i];
    }
    for (size_t i = 0; parts && i < count; i++)
        parts[first + i] = strength[i];
}

static double factor_of(TokenKind kind, const KindSum *sums)
{
    return importance[kind] / (sums[kind].divisor + NEUTRAL_TOKENS);
}

/* Fills `parts`, unless it is NULL, with what each token adds. */
static double sum_tokens(const Evidence *evidence, const Mixture *mixture, double *parts)
{
    const Tokens *tokens = evidence->tokens;
    KindSum sums[TOKEN_KINDS] = {0};
    for (size_t first = 0; first < tokens->count; first += BLOCK)
        sum_block(evidence, mixture, first, sums, parts);
    for (size_t i = 0; parts && i < tokens->count; i++)
        parts[i] *= factor_of(token_kind(tokens->hashes[i]), sums);
    double sum = 0;
    for (TokenKind kind = 0; kind < TOKEN_KINDS; kind++)
        sum += factor_of(kind, sums) * sums[kind].evidence;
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

MarginScore margin_score(const Evidence *evidence, Label label, int64_t extra)
{
    Totals own = evidence->own->totals;
    own.weight[label] += extra;
    own.mass[label] += extra * (int64_t)evidence->tokens->count;
    Mixture mixture = mixture_of(&own, evidence->site);
    mixture.extra[label] = extra;
    double offset = offset_of(&own, model_counts_totals(evidence->site));
    return (MarginScore){sum_tokens(evidence, &mixture, NULL),
                         CLAMP(offset, OFFSET_MIN, OFFSET_MAX)};
}

static double calibrated(const Evidence *evidence, Label label, int64_t extra)
{
    MarginScore score = margin_score(evidence, label, extra);
    double shift = evidence->own->shift + (evidence->site ? evidence->site->shift : 0);
    return score.tokens + MIN(score.offset + shift, CALIBRATED_OFFSET_MAX);
}

double margin_log_odds(const Evidence *evidence, Label label, int64_t extra)
{
    double log_odds = calibrated(evidence, label, extra);
    double ham = (double)evidence->own->totals.messages[LABEL_HAM];
    if (!evidence->site || ham >= CHECKING_HAM)
        return log_odds;
    double of_site = calibrated(&(Evidence){evidence->tokens, .own = evidence->site}, label, 0);
    if (log_odds < of_site) /* more spam thins out the site's, which is no evidence of ham */
        return ham > 0 ? log_odds : of_site;
    return MAX(of_site, log_odds - COMMON_GAIN * pow(1 - ham / CHECKING_HAM, 2));
}

void margin_explain(const Evidence *evidence, double *parts)
{
    Mixture mixture = mixture_of(&evidence->own->totals, evidence->site);
    sum_tokens(evidence, &mixture, parts);
}
