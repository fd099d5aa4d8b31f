/* Turns the bytes of a reported message into what a model learns from it. One thread at a time. */
#pragma once

#include "bayes/verdict.h"
#include "mime/filter_marks.h"
#include "mime/identity.h"
#include "mime/mail.h"
#include "model/learning.h"

/* All zero between messages, and not to be moved during one. */
typedef struct ReportReader {
    Mail *mail;
    Identity *identity;
    FilterMarks *marks;
    size_t bytes;
    bool is_unwrapped; /* `mail` and `identity` are of the message inside a filter's report */
} ReportReader;

void report_reader_clear(ReportReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReportReader, report_reader_clear)

/* Takes the next bytes of the message. */
void report_reader_feed(ReportReader *reader, const char *bytes, size_t size);

/* Ends a message that was fed. Sets the tokens of `feedback`, and its report's digest, time and
 * tokenizer. The test string gets OUTCOME_IGNORED. */
void report_reader_finish(ReportReader *reader, Feedback *feedback);

/* The same, but gives `feedback` the mail in place of its tokens. */
void report_reader_hand_over(ReportReader *reader, Feedback *feedback);

/* As report_reader_finish, but leaves `reader->mail` until the reader is cleared. Returns the
 * verdict that hamsift wrote into the message at delivery, or VERDICT_UNSCANNED. */
Verdict report_reader_end(ReportReader *reader, Feedback *feedback);
