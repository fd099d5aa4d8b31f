/* Reads HTML as its reader sees it. What seems hidden is kept apart. */
#pragma once

#include "base/span.h"
#include "mime/oddity.h"

typedef struct Html {
    GString *text;
    GString *tags;  /* the name of each start tag, in lower case, each followed by a NUL */
    GString *links; /* the targets of links and images, likewise */
    GString *hidden_text;
    GString *hidden_links;
    Oddities oddities;
} Html;

/* Call once, before any other thread reads HTML. */
void html_init(void);

/* Both are UTF-8. `tail` is empty unless the middle was cut out. */
Html html_read(Span head, Span tail);
void html_clear(Html *html);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Html, html_clear)
