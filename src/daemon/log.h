/* The daemon's log, on standard error. */
#pragma once

#include <stdint.h>

/* From now on g_message and g_warning write one printable line each: with a priority if standard
 * error is the journal, and with the time otherwise. */
void log_start(void);

/* From now on they never wait for whoever reads standard error. This may start a thread. */
void log_stop_waiting(void);

/* Gives the reader a moment to take the last lines. */
void log_finish(void);

/* The lines that could not be written, or for which the reader was too far behind. */
uint64_t log_dropped_lines(void);
