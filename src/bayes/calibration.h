/* Where a model puts its threshold, going by how it scores mail that it has not learned. */
#pragma once

#include "base/report.h"

#include <stddef.h>

/* A report, and the log-odds that the model gives it when its own weight is left out. */
typedef struct Probe {
    Label label;
    float log_odds;
    bool is_inferred;
} Probe;

/* What to add to the model's log-odds. It is near 0 if the probes are few or one-sided. */
double calibration_shift(const Probe *probes, size_t count);
