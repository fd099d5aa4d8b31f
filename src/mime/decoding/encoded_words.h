/* Decodes the text of a header field (RFC 2047), in linear time. */
#pragma once

#include "base/span.h"

/* Appends valid UTF-8 to `out`. Raw bytes that are not UTF-8 are taken to be in `charset`. If that
 * is NULL nothing is converted, which is far cheaper and enough to compare with ASCII. */
void encoded_words_decode(Span value, const char *charset, GString *out);
