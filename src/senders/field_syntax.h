/* The punctuation of structured header fields (RFC 5322, 3.2). Private to this folder. */
#pragma once

#include "base/span.h"

/* Returns what comes before the first of `separators` that is outside quotes, comments and angle
 * brackets, and leaves in `rest` what follows it. `found`, unless NULL, is set to that separator,
 * or to 0 at the end. */
Span field_cut(Span *rest, const char *separators, char *found);

/* A copy of `text` with a blank in place of each comment. Free it with g_free. */
char *field_without_comments(Span text);

/* Whether a comment or a quotation in `text` is never closed. */
bool field_is_left_open(Span text);
