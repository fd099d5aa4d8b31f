/* Splits a stream of message bytes into fields and MIME parts, in linear time and constant memory.
 * Its events do not depend on how the bytes arrive or on their line ends. */
#pragma once

#include "mime/content.h"
#include "mime/oddity.h"

typedef enum FieldPlace { FIELD_OF_MESSAGE, FIELD_OF_PART, FIELD_OF_INNER_MESSAGE } FieldPlace;

typedef enum PartUse {
    PART_SKIP,
    PART_DECODE,
    PART_ENTER, /* split it too; only for a message with no transfer encoding */
} PartUse;

/* A multipart is a part too, whose body is what precedes its first boundary. */
typedef struct SplitterVisitor {
    /* Optional. See FieldHandler. */
    void (*field)(void *context, FieldPlace place, Span name, Span value);
    PartUse (*begin)(void *context, const Content *content, Alternative alternative);
    void (*body)(void *context, Span decoded);
    /* Comes before the next `begin`. A reader does not see a body that was a preamble. */
    void (*end)(void *context, bool was_preamble);
} SplitterVisitor;

typedef struct Splitter Splitter;

/* `visitor` must outlive the result. */
Splitter *splitter_new(const SplitterVisitor *visitor, void *context);
void splitter_free(Splitter *splitter);

void splitter_feed(Splitter *splitter, Span bytes);
Oddities splitter_finish(Splitter *splitter);
