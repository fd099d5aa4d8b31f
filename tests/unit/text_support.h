/* What the tests of reading mail share. */
#pragma once

#include "base/report.h"
#include "base/span.h"
#include "tokens/tokenizer.h"

/* `expected` is a list of tokens with spaces between them. "-word" must not be a token, and
 * "*text" must be the end of one. "GTUBE" stands for the test string. */
typedef struct TextCase {
    const char *name;
    Span input;
    const char *expected;
} TextCase;

void text_test_init(int *argc, char ***argv);

/* Each case's message is `header` and then its input. */
void add_cases(const char *group, const char *header, const TextCase *cases, size_t count);

void assert_tokens(Span message, const char *expected);

/* The text of each of the message's tokens, by GUINT_TO_POINTER(hash). */
GHashTable *spellings_of(Span message);

/* These feed the message in pieces of random size, or whole if `random` is NULL. */
Tokens *tokens_of(Span message, GRand *random);
Digest identity_of(Span message, GRand *random);
GPtrArray *attached_to(Span message, GRand *random); /* of GString */

bool same_tokens(const Tokens *a, const Tokens *b);

void append_times(GString *out, const char *text, size_t count);
void append_base64(GString *out, Span bytes, size_t width);
