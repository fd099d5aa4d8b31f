/* The choice of tokens for running text. */
#pragma once

#include "text/oddity.h"
#include "text/token_set.h"

/* For the body and the Subject: bare words and their pairs. `text` is UTF-8. */
Oddities word_tokens_add(TokenSet *set, Span text);

/* For names and other short texts: only the words, behind `prefix`. */
Oddities word_tokens_add_prefixed(TokenSet *set, Prefix prefix, Span text);
