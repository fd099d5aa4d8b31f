/* The choice of tokens for the header. */
#pragma once

#include "mime/oddity.h"
#include "tokens/prose.h"

/* `fields` is as in Kept. Raw 8-bit text that is not UTF-8 is read in `charset`. */
Oddities header_tokens_add(TokenSet *set, Prose *prose, Span fields, const char *charset);
