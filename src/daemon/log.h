/* The daemon's log, on standard error. */
#pragma once

/* From now on g_message and g_warning write one printable line each: with a priority if standard
 * error is the journal, and with the time otherwise. */
void log_start(void);
