#include "mime/lines.h"

void lines_init(Lines *lines, LineHandler *handler, void *context)
{
    lines->handler = handler;
    lines->context = context;
    lines->inside_line = false;
    lines->held = 0;
}

static void hand_over(Lines *lines, Span text, bool ends)
{
    while (text.size > 0 && text.bytes[text.size - 1] == '\r')
        text.size--;
    Line line = {text, !lines->inside_line, ends};
    lines->inside_line = !ends;
    lines->held = 0;
    lines->handler(lines->context, &line);
}

void lines_feed(Lines *lines, Span bytes)
{
    while (bytes.size > 0) {
        Span window = span_first(bytes, LIMIT_LINE_BYTES - lines->held);
        Span text = span_first(window, span_index(window, '\n'));
        bool ends = text.size < window.size;
        bool complete = ends || lines->held + text.size == LIMIT_LINE_BYTES;
        bytes = span_skip(bytes, text.size + ends);
        if (!complete || lines->held > 0) {
            memcpy(lines->buffer + lines->held, text.bytes, text.size);
            lines->held += text.size;
            text = (Span){lines->buffer, lines->held};
        }
        if (complete)
            hand_over(lines, text, ends);
    }
}

void lines_finish(Lines *lines)
{
    if (lines->held > 0 || lines->inside_line)
        hand_over(lines, (Span){lines->buffer, lines->held}, true);
}
