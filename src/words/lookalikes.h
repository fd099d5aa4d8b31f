/* Undoes letters that are borrowed from another alphabet for their shape. Unicode's own skeletons
 * do not serve: they also change honest words ("modern" to "rnodern") and all of Russian. */
#pragma once

#include "base/span.h"

#include <unicode/umachine.h>

/* Starts with `text` set, to the UTF-8 that the words come from, and all else zero. */
typedef struct Lookalikes {
    Span text;
    bool surveyed;
    bool text_is_latin;
} Lookalikes;

/* Rewrites the words of `units`, which are not yet case-folded. Returns whether any changed. */
bool lookalikes_replace(Lookalikes *lookalikes, UChar *units, int32_t size);
