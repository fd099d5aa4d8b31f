/* Tells whether the milter's scans are getting anywhere, for systemd's watchdog. */
#pragma once

#include "filter/filter.h"

/* Around each scan. Any thread. */
void scan_pulse_begin(void);
void scan_pulse_end(void);

/* Scans a message of its own, and so does not return if that hangs. False if a scan was under way
 * at the last call and none has ended since. For one thread. */
bool scan_pulse_beats(Filter *filter);
