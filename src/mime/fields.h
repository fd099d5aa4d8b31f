/* Reads a header line by line: unfolds its fields and finds its end, also in broken mail. */
#pragma once

#include "mime/lines.h"

/* `value` is trimmed. Stray lines, which stand between fields but are none, have an empty name. */
typedef void FieldHandler(void *context, Span name, Span value);

typedef struct Fields {
    FieldHandler *on_field;
    void *context;
    GString *field;
    GString *stray;
    size_t name_size;
    bool at_start;
    bool after_blank;
    bool in_envelope;
} Fields;

void fields_init(Fields *fields, FieldHandler *on_field, void *context);
void fields_clear(Fields *fields);

/* Starts a header. That of a message may follow a BOM, blank lines and an mbox "From " line. */
void fields_begin(Fields *fields, bool of_message);

/* Returns false, without taking the line, if the header ends here. */
bool fields_take(Fields *fields, const Line *line);

/* Hands over the last field. */
void fields_end(Fields *fields);

/* After fields_end: hands over the stray lines that no field followed, for they start the body. */
void fields_release_body(Fields *fields, LineHandler *handler);

/* Whether `line`, which fields_take refused, is the blank line that only ends the header. */
bool fields_is_separator(const Fields *fields, const Line *line);

/* The length of the quoted string or comment that `text` starts with, or 1 for any other byte. One
 * that is not closed goes on to the end. */
size_t fields_item_size(Span text);
