/* A mail program shows one version in a multipart/alternative, so the others can say anything. */
#pragma once

#include "base/span.h"

/* The words of the text that is shown. Free it with g_free. */
typedef struct ShownWords ShownWords;

ShownWords *alternative_new_shown(void);
void alternative_note_shown(ShownWords *words, Span shown);

/* Whether most of the words in `plain`, and more than a short notice has, are not shown. */
bool alternative_differs(Span plain, const ShownWords *shown);
