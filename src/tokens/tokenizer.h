/* Turns a message into tokens. Any number of threads may do so at once. */
#pragma once

#include "base/tokens.h"
#include "mime/mail.h"

#include <stdbool.h>

/* Kept with each report. Raise it when a message's tokens change. */
enum { TOKENIZER_VERSION = 2 };

/* Call once, before any other thread uses this folder. */
void tokenizer_init(void);

/* Ends `mail`, which takes no more bytes, and returns its tokens. Never fails. `gtube` says whether
 * it holds the standard test string. If `spellings` is not NULL, it is given each token's text:
 * GUINT_TO_POINTER(hash) to valid UTF-8, which the table must free with g_free. That of a token
 * which occurs only in hidden text starts with "hidden:". */
Tokens *tokenize(Mail *mail, GHashTable *spellings, bool *gtube);
