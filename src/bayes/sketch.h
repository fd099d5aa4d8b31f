/* A few hashes that a message shares with its near-copies and with no other mail. */
#pragma once

#include "base/tokens.h"

/* The first hashes are bands, each made from a few tokens of the text: the more alike two texts
 * are, the more bands they share. The last hash is made from all the tokens. */
enum { SKETCH_BANDS = 31, SKETCH_WHOLE = SKETCH_BANDS, SKETCH_SIZE };

/* Always SKETCH_SIZE tokens of the kind TOKEN_SKETCH. Free them with g_free. Models keep
 * tallies of these, so the way in which they are made is part of the database's format. */
Tokens *sketch_of(const Tokens *tokens);

/* The occurrences of a band that the filler of padded spam makes up alone. All others have 1. */
enum { SKETCH_OF_FILLER = 2 };

/* SKETCH_SIZE tokens of the kind TOKEN_NOTE. Tokens that have these and NEEDS_HOLD among them have
 * the sketch of `message`. `is_pitch` is for each of its tokens. */
Tokens *sketch_notes(const Tokens *message, const bool *is_pitch);
