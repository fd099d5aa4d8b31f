/* Turns what was kept of a text part into UTF-8: plain text or HTML, as its kind says. */
#pragma once

#include "mime/parts.h"

typedef struct PartText {
    Span pieces[2]; /* the head and the tail; the tail is empty unless the middle was cut out */
    GString *buffers[2];
} PartText;

/* The result points into `part`, which has some text. */
PartText part_text_decode(const Part *part);
void part_text_clear(PartText *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PartText, part_text_clear)
