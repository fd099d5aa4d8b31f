#include "bayes/report_weight.h"

#include "bayes/margin.h"

#include <math.h>

/* Goals for a report's own score, in log-odds toward its label. The default thresholds are 2.2. */
#define MARGIN 10.4      /* from its tokens alone */
#define CLEAR 3.6        /* and with the offset */
#define FIRM 6.0         /* or else, when insisting: this leaves room for near-copies */
#define DISPUTED (-4.0)  /* what the other reports give a report that is probably mislabelled */
#define EASY_SURPLUS 5.0 /* past the goal */
#define TOLERANCE 0.5

/* Nothing checks a user who reports one label only, so their margin starts smaller. It has grown
 * half way at this many reports of the other label. */
#define FIRST_MARGIN_SHARE 0.7
#define CHECKING_REPORTS 10.0

enum {
    WEIGHT_DISPUTED = MARGIN_UNIT,
    WEIGHT_ORDINARY = 13 * MARGIN_UNIT,
    WEIGHT_INSISTING = 256 * MARGIN_UNIT,
    STEPS_MAX = 16,
};

/* The search moves along the logarithm of the weight, where the score is nearly a straight line. */
#define FIRST_SLOPE 16.0
#define SLOPE_MIN 1e-3
#define STEP_MAX 2.0

typedef struct Search {
    const Evidence *evidence;
    Label label;
    uint32_t current;
    bool insists;
} Search;

typedef struct Point {
    uint32_t weight;
    double surplus; /* of the score over the goal */
} Point;

static MarginScore score_toward_label(const Search *search, uint32_t weight)
{
    MarginScore score =
        margin_score(search->evidence, search->label, (int64_t)weight - search->current);
    return search->label == LABEL_SPAM ? score : (MarginScore){-score.tokens, -score.offset};
}

static double margin_of(const Search *search)
{
    if (!search->evidence->site)
        return MARGIN;
    double others = (double)search->evidence->own->totals.messages[!search->label];
    return MARGIN * (1 - (1 - FIRST_MARGIN_SHARE) / (1 + others / CHECKING_REPORTS));
}

static Point point_at(const Search *search, uint32_t weight)
{
    MarginScore score = score_toward_label(search, weight);
    double total = score.tokens + score.offset;
    double surplus = MIN(score.tokens - margin_of(search), total - CLEAR);
    return (Point){weight, search->insists ? MAX(surplus, total - FIRM) : surplus};
}

/* No tally is above the total weight, so keeping that in range keeps them all in range. */
static uint32_t room_for(const Search *search, uint32_t limit)
{
    int64_t others = search->evidence->own->totals.weight[search->label] - search->current;
    return (uint32_t)CLAMP((int64_t)UINT32_MAX - others, 0, (int64_t)limit);
}

static double position_of(uint32_t weight)
{
    return log((double)weight + MARGIN_UNIT);
}

/* The secant method. It ends at `limit` or at 0 if the goal lies beyond. */
static Point approach(const Search *search, Point point, uint32_t limit)
{
    double room = room_for(search, limit);
    double slope = FIRST_SLOPE;
    for (int steps = 0; steps < STEPS_MAX && fabs(point.surplus) > TOLERANCE; steps++) {
        double step = CLAMP(-point.surplus / slope, -STEP_MAX, STEP_MAX);
        double wanted = round(((double)point.weight + MARGIN_UNIT) * exp(step)) - MARGIN_UNIT;
        uint32_t weight = (uint32_t)CLAMP(wanted, 0, room);
        if (weight == point.weight)
            break;
        Point next = point_at(search, weight);
        slope = (next.surplus - point.surplus) / (position_of(weight) - position_of(point.weight));
        slope = MAX(slope, SLOPE_MIN);
        point = next;
    }
    return point;
}

static uint32_t insist_from(Search search, uint32_t weight)
{
    search.insists = true;
    Point point = point_at(&search, weight);
    return point.surplus < 0 ? approach(&search, point, WEIGHT_INSISTING).weight : weight;
}

/* A user may well disagree with the site, so only a model that stands alone has doubts. */
static bool is_disputed(const Search *search)
{
    if (search->evidence->site)
        return false;
    MarginScore without = score_toward_label(search, 0);
    return without.tokens + MAX(without.offset, 0) < DISPUTED;
}

ReportWeight report_weight_find(const Evidence *evidence, Label label, uint32_t current,
                                bool insists)
{
    Search search = {evidence, label, current, false};
    Point point = approach(&search, point_at(&search, current), WEIGHT_ORDINARY);
    ReportWeight weighing = {point.weight, point.weight > 0 && point.surplus < -TOLERANCE,
                             point.weight == 0 && point.surplus > EASY_SURPLUS};
    if (point.weight > WEIGHT_DISPUTED && is_disputed(&search))
        weighing = (ReportWeight){WEIGHT_DISPUTED, .is_held_back = true};
    if (weighing.is_held_back && insists)
        weighing = (ReportWeight){.weight = insist_from(search, weighing.weight)};
    return weighing;
}

uint32_t report_weight_insist(const Evidence *evidence, Label label, uint32_t current)
{
    return insist_from((Search){evidence, label, current, true}, current);
}
