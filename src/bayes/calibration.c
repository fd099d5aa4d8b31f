#include "bayes/calibration.h"

#include <glib.h>
#include <math.h>

/* The shift is the one with the least cost. A probe costs more the further it lies on the wrong
 * side of the default threshold for spam, and a little when it lies just on the right side. */
#define THRESHOLD 2.2
#define SOFTNESS 1.5      /* in log-odds */
#define HAM_COST 17.5     /* of flagging ham, against 1 for missing spam */
#define WRONG_LABELS 0.02 /* their assumed share, which bounds what one probe can cost */
#define SHIFT_COST 2.0    /* times the square of the shift */

/* Inferred ham near the threshold is often spam that was read and kept, so it costs this share. */
#define INFERRED_HAM_SHARE 0.88

/* The probes count for half when this many of them are ham that is scored as ham. */
#define CLEAR_HAM_FOR_HALF 80.0

enum { SHIFT_MAX = 8, REFINEMENTS = 5, SOFTNESSES_FREE = 8 };

/* Each label's costs are scaled half of the way to an equal share. Someone who reports only the
 * mistakes gives no fair sample of their mail; that shows in how little of the ham is clear. */
static void weigh_labels(const Probe *probes, size_t count, double weights[LABEL_COUNT])
{
    double sizes[LABEL_COUNT] = {0};
    double clear = 0;
    for (size_t i = 0; i < count; i++) {
        sizes[probes[i].label]++;
        clear += probes[i].label == LABEL_HAM && probes[i].log_odds < -THRESHOLD;
    }
    double trust = pow(clear / MAX(sizes[LABEL_HAM], 1), 2) * clear / (clear + CLEAR_HAM_FOR_HALF);
    for (Label label = 0; label < LABEL_COUNT; label++)
        weights[label] = trust * sqrt((double)count / LABEL_COUNT / MAX(sizes[label], 1));
    weights[LABEL_HAM] *= HAM_COST;
}

static double share_of(const Probe *probe)
{
    return probe->is_inferred && probe->label == LABEL_HAM ? INFERRED_HAM_SHARE : 1;
}

static double cost_of(const Probe *probes, size_t count, const double *weights, double shift)
{
    double cost = SHIFT_COST * shift * shift;
    for (size_t i = 0; i < count; i++) {
        double above = (probes[i].log_odds + shift - THRESHOLD) / SOFTNESS;
        double right = probes[i].label == LABEL_SPAM ? above : -above;
        if (right < SOFTNESSES_FREE)
            cost -= weights[probes[i].label] * share_of(&probes[i]) *
                    log(WRONG_LABELS + (1 - WRONG_LABELS) / (1 + exp(-right)));
    }
    return cost;
}

/* The cost can have several dips, so the search tries every whole number before it closes in. */
double calibration_shift(const Probe *probes, size_t count)
{
    double weights[LABEL_COUNT];
    weigh_labels(probes, count, weights);
    double best = 0;
    double least = cost_of(probes, count, weights, best);
    for (int round = 0; round <= REFINEMENTS; round++) {
        int reach = round == 0 ? SHIFT_MAX : 1;
        double centre = best;
        for (int step = -reach; step <= reach; step++) {
            double shift = centre + ldexp(step, -round);
            double cost = step == 0 ? least : cost_of(probes, count, weights, shift);
            if (cost < least) {
                least = cost;
                best = shift;
            }
        }
    }
    return best;
}
