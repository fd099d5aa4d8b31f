/* The tokens of a message's running text, its Subject and body: what it says, and its style. */
#pragma once

#include "mime/oddity.h"
#include "tokens/token_set.h"

#include <stdbool.h>

typedef struct Prose Prose;

Prose *prose_new(TokenSet *set);

/* Takes the next stretch of text, which is UTF-8. */
Oddities prose_read(Prose *prose, Span text, bool is_subject);

/* Adds the tokens that depend on all of the text, and frees `prose`. */
void prose_finish(Prose *prose);
