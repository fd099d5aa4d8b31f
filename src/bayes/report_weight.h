/* How much the margin method counts a report: just enough to put it well on its own side. */
#pragma once

#include "bayes/evidence.h"

#include <stdbool.h>

typedef struct ReportWeight {
    uint32_t weight;
    bool is_held_back; /* it would take more than a report that may be a mistake is given */
    bool is_easy;      /* so far past the margin without any weight that it will need none */
} ReportWeight;

/* The model already counts the message with the weight `current`. With `insists`, the weight gives
 * the message its label's verdict even against all other reports. */
ReportWeight report_weight_find(const Evidence *evidence, Label label, uint32_t current,
                                bool insists);

/* The least weight, not below `current`, that gives the message its label's verdict. */
uint32_t report_weight_insist(const Evidence *evidence, Label label, uint32_t current);
