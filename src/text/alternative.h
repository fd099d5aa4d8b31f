/* A mail program shows the HTML of a multipart/alternative, so its plain text can say anything. */
#pragma once

#include "text/span.h"

/* Whether most of the words in `plain`, and more than a short notice has, are not in `shown`. */
bool alternative_differs(Span plain, Span shown);
