/* What a Mail has kept, for the tokenizer. */
#pragma once

#include "mime/mail.h"
#include "mime/parts.h"

typedef struct Kept {
    /* For each field its name in lower case, a NUL, its value and a NUL. An empty name marks text
     * that a reader sees: a stray line, or the Subject of an attached message. */
    Span fields;
    Span authentication_results; /* the values of those fields, each followed by a NUL */
    const Parts *parts;
    Oddities oddities;
    uint64_t id_hash; /* of its Message-ID; 0 without one */
    bool is_flagged;  /* a field of its header says that a filter took it for spam */
} Kept;

/* Ends `mail`. The result points into it. */
Kept mail_finish(Mail *mail);
