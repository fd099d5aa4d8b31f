/* The fields that give no token: they differ between the scanned and the reported copy of a
 * message, or tell when it came or what someone else thought of it. */
#pragma once

#include <stdbool.h>

/* `name` is in lower case. */
bool field_is_ignored(const char *name);
