/* A few hashes that a message shares with its near-copies and with no other mail. */
#pragma once

#include "base/tokens.h"

/* The first hashes are bands, each made from a few tokens of the text: the more alike two texts
 * are, the more bands they share. The last hash is made from all the tokens. */
enum { FINGERPRINT_BANDS = 31, FINGERPRINT_WHOLE = FINGERPRINT_BANDS, FINGERPRINT_SIZE };

/* Always FINGERPRINT_SIZE tokens of the kind TOKEN_FINGERPRINT. Free them with g_free. Models keep
 * tallies of these, so the way in which they are made is part of the database's format. */
Tokens *fingerprint_of(const Tokens *tokens);
