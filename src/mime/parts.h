/* The parts of a message, with as much of their text as the limits allow. */
#pragma once

#include "mime/content.h"
#include "mime/oddity.h"

typedef struct Part {
    Content content;
    Alternative alternative;
    char *bytes; /* decoded, but still in the part's charset */
    size_t size;
    size_t capacity;
    size_t seam; /* where the middle was cut out, or 0. What was cut is a multiple of 4 bytes. */
    bool is_too_large; /* or was, before it was cut */
    size_t unsqueezed; /* the last bytes, which blanks_squeeze has yet to settle */
} Part;

/* Starts as all zeros. */
typedef struct Parts {
    Part *list[LIMIT_PARTS + 1];
    size_t count;
    size_t text_size;
    size_t shares[2]; /* what one part may keep, by `is_attachment`, or 0 while all fit */
    Oddities oddities;
} Parts;

void parts_clear(Parts *parts);

void parts_begin(Parts *parts, const Content *content, Alternative alternative);
void parts_append(Parts *parts, Span text);
void parts_end(Parts *parts, bool keep_text);
