/* CSS selectors, as far as is needed to tell which elements a rule surely does not apply to. */
#pragma once

#include "base/span.h"

#include <stdint.h>

/* "tag", ".name", "tag.name" or the same with "#". All are empty for "*". */
typedef struct Subject {
    Span tag;
    char mark;
    Span name;
} Subject;

typedef struct Selector {
    Subject subject;  /* the element that it selects */
    bool is_simple;   /* it says no more than that */
    bool is_dormant;  /* it applies only under the pointer, or only to generated content */
    uint64_t lineage; /* the bits of all that the element and those around it must have */
    uint64_t earlier; /* the same for its earlier siblings, and theirs */
    Span attribute;   /* text that the element's tag must hold; may be empty */
} Selector;

/* The result points into `text`. */
Selector selector_parse(Span text);

/* Letter case makes no difference. */
guint selector_hash(Subject subject);

/* Two bits that stand for a tag, a class or an id, as in a Bloom filter. */
uint64_t selector_bits(Subject feature);
