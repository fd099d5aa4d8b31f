/* The tokens of a message's running text, its Subject and body: what it says, and its style. */
#pragma once

#include "mime/oddity.h"
#include "tokens/token_set.h"

#include <stdbool.h>

typedef struct Prose Prose;

Prose *prose_new(TokenSet *set);
void prose_free(Prose *prose);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prose, prose_free)

/* Takes the next piece of text, which is UTF-8. Leaves the set in a stretch of ROLE_HEADER. */
Oddities prose_read(Prose *prose, Span text, bool is_subject);

/* Adds the token for the length of the text so far. */
void prose_add_length(Prose *prose);

/* Takes all of the hidden text, last. */
void prose_read_hidden(Prose *prose, Span text);
