/* A report: one row of a model's ledger, without its tokens. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum Label { LABEL_HAM, LABEL_SPAM, LABEL_COUNT } Label;

/* "ham" and "spam", then NULL. */
extern const char *const label_names[];

/* How a report came about, from the most trusted to the least. These numbers are stored. */
typedef enum Source {
    SOURCE_COMMAND,  /* someone ran `hamsift spam` or `ham` */
    SOURCE_MOVE,     /* the user moved the message into or out of Junk */
    SOURCE_INFERRED, /* `hamsift sync` guessed it from the mailbox */
    SOURCE_COUNT,
} Source;

/* In the order of `Source`, then NULL. */
extern const char *const source_names[];

enum { REPORTER_MAX = 32 }; /* bytes, as for a login */

/* A hash that identifies a message. It is the same before and after delivery. */
typedef struct Digest {
    uint8_t bytes[16];
} Digest;

static inline bool digest_equal(const Digest *a, const Digest *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline bool digest_is_zero(const Digest *digest)
{
    return digest_equal(digest, &(Digest){{0}});
}

/* A digest that stands for `text` where the text itself is not to be kept. */
Digest digest_of_text(const char *text);

typedef struct Report {
    int64_t id; /* given by the store, and never reused */
    Digest digest;
    int64_t reported; /* microseconds since 1970 */
    Label label;
    uint32_t weight; /* what its tokens were counted with; often 0 */
    uint32_t hold;   /* what its sketch was counted with; see bayes/report_hold.h */
    int tokenizer;   /* the version that made its tokens */
    Source source;
    char reporter[REPORTER_MAX + 1]; /* the login that sent it; empty if that is not known */
    /* For the site's copy of a user's report: digest_of_text of that user's name. Otherwise zero.
     */
    Digest giver;
} Report;

/* Returns false, and sets no reporter, if `login` is too long or is not UTF-8. */
bool report_set_reporter(Report *report, const char *login);
