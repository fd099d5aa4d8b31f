/* What spam filters have done to a message that lies in a mailbox: hamsift's verdict, another
 * filter's tag in the Subject, and the report that SpamAssassin wraps around spam. A model that
 * learned those would stop working when that filter is switched off. */
#pragma once

#include "base/span.h"

/* A decoded Subject without the tags at its start, such as "[SPAM]" or "*****SPAM(7.1)*****". */
Span filter_marks_strip_subject(Span subject);

/* Whether a header field is a filter's verdict that the message is spam. */
bool filter_marks_say_spam(Span name, Span value);

/* Reads a message for the other two. Bounded memory; one thread at a time. */
typedef struct FilterMarks FilterMarks;

/* If the message is a report of SpamAssassin's, `original` gets the bytes of the message inside it,
 * piece by piece. A report that hamsift has scanned is not unwrapped: anyone can send one, and what
 * is learned from a message must be what was scored. */
FilterMarks *filter_marks_new(void (*original)(void *context, const char *bytes, size_t size),
                              void *context);
void filter_marks_free(FilterMarks *marks);

/* Takes the same bytes as mail_feed. */
void filter_marks_feed(FilterMarks *marks, const char *bytes, size_t size);

/* Ends the message. Returns the first word of its X-Hamsift field, which lasts as long as `marks`;
 * or NULL. */
const char *filter_marks_finish(FilterMarks *marks);
