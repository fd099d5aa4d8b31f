/* Decodes HTML's character references. */
#pragma once

#include "base/span.h"
#include "mime/oddity.h"

enum { ENTITY_BYTES = 40, ENTITY_CACHE_SIZE = 16 };

/* Remembers recent answers. Starts as all zeros. */
typedef struct Entities {
    struct {
        char reference[ENTITY_BYTES];
        char text[ENTITY_BYTES];
    } recent[ENTITY_CACHE_SIZE];
} Entities;

/* Appends `text`, decoded, to `out`. In an attribute a name needs its ";", as in "?a=1&copy=2". */
Oddities entities_decode(Entities *entities, Span text, bool in_attribute, GString *out);
