/* How much the margin method counts a report: just enough to put it well on its own side. */
#pragma once

#include "bayes/evidence.h"

#include <stdbool.h>

typedef struct ReportWeight {
    uint32_t weight;
    float unlearned;   /* the report's log-odds without any weight, before calibration */
    bool is_held_back; /* it would take more than a report that may be a mistake is given */
    bool is_easy;      /* so far past the margin without any weight that it will need none */
} ReportWeight;

/* The model already counts the message with `report->weight`. */
ReportWeight report_weight_find(const Evidence *evidence, const Report *report);
