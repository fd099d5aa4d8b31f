/* Cuts a stream of bytes into lines, in the same way however the stream arrives. */
#pragma once

#include "base/span.h"
#include "mime/limits.h"

/* A line without its LF and the CRs before that, or a piece of a long one. */
typedef struct Line {
    Span text;
    bool starts;
    bool ends;
} Line;

typedef void LineHandler(void *context, const Line *line);

typedef struct Lines {
    LineHandler *handler;
    void *context;
    bool inside_line;
    size_t held;
    char buffer[LIMIT_LINE_BYTES];
} Lines;

void lines_init(Lines *lines, LineHandler *handler, void *context);
void lines_feed(Lines *lines, Span bytes);
/* Hands over a last line that has no line end. */
void lines_finish(Lines *lines);
