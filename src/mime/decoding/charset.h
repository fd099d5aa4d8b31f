/* Turns bytes in a labelled charset into UTF-8. */
#pragma once

#include "base/span.h"

void charset_init(void);

/* Returns valid UTF-8, which can hold NULs: `bytes` themselves, or the new content of `buffer`.
 * `label` is in lower case and may be empty. */
Span charset_decode(const char *label, Span bytes, GString *buffer);

/* Whether such text has two or four bytes to a character, so that no single byte is a line end. */
bool charset_is_wide(const char *label, Span bytes);
