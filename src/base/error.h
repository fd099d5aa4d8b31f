/* The one error domain. Its codes are those of sysexits.h, so they end up as exit codes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sysexits.h>

#define HAMSIFT_ERROR (hamsift_error_quark())
GQuark hamsift_error_quark(void);

/* Sets `error` and returns false, so that a failure is one statement. */
bool fail(GError **error, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);
