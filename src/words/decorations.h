/* Letters that are dressed up so that a filter does not know them: in circles, squares and
 * mathematical styles, or under marks that spell nothing. */
#pragma once

#include "base/span.h"

#include <unicode/uchar.h>

enum { END_OF_ALPHABETS = 0x530 }; /* Latin, Greek and Cyrillic */

/* What is known of the latest run of the letters that flags are made of. */
typedef struct FlagRun {
    const char *end; /* at first, the start of the text */
    bool is_word;
} FlagRun;

/* For a styled letter, one that NFKC turns into the plain one; else 0. `rest` starts with `c`. */
UChar32 decorations_plain_letter(FlagRun *flags, UChar32 c, Span rest);

static inline bool decorations_is_alphabetic(UChar32 c)
{
    return c < END_OF_ALPHABETS || (c >= 0x1e00 && c < 0x2000);
}

/* Whether `c`, which follows `base` in normalised text, is a mark that no spelling puts there. */
bool decorations_is_stray_mark(UChar32 base, UChar32 c);
