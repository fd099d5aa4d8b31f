#include "bayes/report_weight.h"

#include "bayes/margin.h"

#include <math.h>

/* In log-odds toward a report's label. */
#define MARGIN 12.0      /* the goal for its tokens alone, without the offset */
#define CLEAR 2.6        /* and with it */
#define DISPUTED (-4.0)  /* what the other reports give a report that is probably mislabelled */
#define EASY_SURPLUS 5.0 /* past the goal */
#define TOLERANCE 0.5

/* A user's first good messages have to stand for all the rest, which the site may not know. So
 * their margin is wider by this much; by half of it once there are this many. */
#define FIRST_HAM_MARGIN 7.0
#define FIRST_HAM_REPORTS 30.0

enum {
    DISPUTING_REPORTS = 50, /* of a user's own spam, before their inferred ham can be disputed */

    WEIGHT_INFERRED = 7 * MARGIN_UNIT,
    WEIGHT_REPORTED = 12 * MARGIN_UNIT,
    DISPUTED_DIVISOR = 16,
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
    double margin;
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

static Point point_of(const Search *search, uint32_t weight, MarginScore score)
{
    return (Point){weight, MIN(score.tokens - search->margin, score.tokens + score.offset - CLEAR)};
}

static Point point_at(const Search *search, uint32_t weight)
{
    return point_of(search, weight, score_toward_label(search, weight));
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

/* The site may be wrong about a user's good mail, and someone who takes the trouble to report good
 * mail is seldom wrong. */
static bool may_be_disputed(const Evidence *evidence, const Report *report)
{
    return !evidence->site || report->label == LABEL_SPAM ||
           (report->source == SOURCE_INFERRED &&
            evidence->own->totals.messages[LABEL_SPAM] >= DISPUTING_REPORTS);
}

static double margin_for(const Evidence *evidence, Label label)
{
    if (!evidence->site || label == LABEL_SPAM)
        return MARGIN;
    double reports = (double)evidence->own->totals.messages[LABEL_HAM];
    return MARGIN + FIRST_HAM_MARGIN * FIRST_HAM_REPORTS / (FIRST_HAM_REPORTS + reports);
}

ReportWeight report_weight_find(const Evidence *evidence, const Report *report)
{
    Search search = {evidence, report->label, report->weight, margin_for(evidence, report->label)};
    MarginScore unlearned = score_toward_label(&search, 0);
    uint32_t limit = report->source == SOURCE_INFERRED ? WEIGHT_INFERRED : WEIGHT_REPORTED;
    if (unlearned.tokens + MAX(unlearned.offset, 0) < DISPUTED && may_be_disputed(evidence, report))
        limit /= DISPUTED_DIVISOR;
    Point point = point_of(&search, 0, unlearned);
    if (report->weight > 0 && point.surplus < 0)
        point = point_at(&search, MIN(report->weight, limit));
    point = approach(&search, point, limit);
    double toward_label = unlearned.tokens + unlearned.offset;
    return (ReportWeight){
        .weight = point.weight,
        .unlearned = (float)(report->label == LABEL_SPAM ? toward_label : -toward_label),
        .is_held_back = point.surplus < -TOLERANCE,
        .is_easy = point.weight == 0 && point.surplus > EASY_SURPLUS,
    };
}
