/* The syntax of the Content-* fields: a token, then parameters, with comments anywhere. GMime's
 * parser makes a GObject of each parameter and is quadratic in broken encoded words. */
#pragma once

#include "base/span.h"

/* The token that `text` starts with, without quotes. */
Span parameters_first_token(Span text);

/* The value of the parameter `name`, which is in lower case, or NULL. Sections are joined, and a
 * value that names its charset is turned into UTF-8 (RFC 2231). */
GString *parameters_find(Span field, const char *name);
