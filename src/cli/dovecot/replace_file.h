/* Writes a configuration file so that no reader sees half of it. Private to this folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { KEEP_MODE = -1 };

/* Makes the file's folder if need be, and follows a link. With KEEP_MODE the file must exist, and
 * keeps its mode and owner. Fails with EX_CANTCREAT. */
bool replace_file(const char *path, const char *text, int mode, GError **error);
