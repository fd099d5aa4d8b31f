/* The choice of tokens for how a message is built. */
#pragma once

#include "mime/parts.h"
#include "tokens/token_set.h"

/* Adds the part's type, charset, encoding and file name. */
Oddities structure_tokens_add_part(TokenSet *set, const Part *part);

/* Adds an HTML start tag; `name` is in lower case. */
void structure_tokens_add_tags(TokenSet *set, Span names); /* each is followed by a NUL */

void structure_tokens_add_oddities(TokenSet *set, Oddities oddities);
