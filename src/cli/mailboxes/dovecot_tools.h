/* Runs Dovecot's tools, and hamsift itself. Free each result with g_free. */
#pragma once

#include <glib.h>

/* The lines that a program prints. NULL if it fails, with the error of child_finish. */
char *tool_output(const char *const *arguments, GError **error);

/* The lines that a program prints, even if it fails after that. */
char *tool_partial_output(const char *const *arguments);

/* Where the running `hamsift` is installed. */
char *tool_hamsift_path(void);
