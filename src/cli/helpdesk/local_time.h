/* Times as people type and read them, in the local time zone. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Seconds since 1970, both included. A date alone is its whole day, and 14:30 its whole minute. */
typedef struct Period {
    int64_t first;
    int64_t last;
} Period;

/* Reads the forms that hamsift(1) lists. A weekday, or a date without a year, is the latest
 * that is not after `now`. Fails with EX_USAGE. */
bool local_time_parse(const char *text, int64_t now, Period *period, GError **error);

/* "2027-01-02 14:30:05" for a time in a reply. The caller frees it. */
char *local_time_format(const char *iso8601);
