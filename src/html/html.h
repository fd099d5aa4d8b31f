/* Reads HTML as its reader sees it. What is hidden leaves nothing but an oddity. */
#pragma once

#include "base/span.h"
#include "mime/oddity.h"

typedef struct Html {
    GString *text;
    GString *tags;  /* the name of each start tag, in lower case, each followed by a NUL */
    GString *links; /* the targets of links and images, likewise */
    Oddities oddities;
} Html;

/* Both are UTF-8. `tail` is empty unless the middle was cut out. */
Html html_read(Span head, Span tail);
void html_clear(Html *html);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Html, html_clear)
