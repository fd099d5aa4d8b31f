/* A scan's line in the log, which hamsiftd(8) describes. Each value is one word, whatever the
 * sender has put into it. */
#pragma once

#include "filter/scan.h"

/* Appends the words on whose model or rule decided the last scan_rule, which was for `model`. */
void scan_log_grounds(GString *line, const Scan *scan, const char *model);

/* These two write the milter's line. `cause` may be NULL. */
void scan_log_milter(const char *queue_id, Mail *mail, const Ruling *ruling, const char *grounds,
                     int64_t microseconds, const GError *cause);
void scan_log_exempt(const char *queue_id, Mail *mail);

/* The line for scoring at delivery, for the caller to log and free. `ruling` is NULL for exempt
 * mail. */
char *scan_log_delivery(const Scan *scan, const char *model, const Ruling *ruling);
