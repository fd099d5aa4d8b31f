/* Shortens long runs without a letter or a digit, so that blanks and empty markup do not use up the
 * limits on text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Squeezed {
    size_t size;
    size_t open; /* the last bytes, which must be given again if more text follows */
} Squeezed;

/* Works in place, on text in any charset that agrees with ASCII. */
Squeezed blanks_squeeze(char *bytes, size_t size, bool is_html);
