/* What the Content-* fields of one MIME part say. Where a field is repeated, the first counts. */
#pragma once

#include "mime/decoding/transfer_encoding.h"

#include <stdint.h>

typedef enum ContentKind {
    CONTENT_PLAIN,
    CONTENT_HTML,
    CONTENT_MULTIPART,
    CONTENT_MESSAGE,
    CONTENT_OTHER,
} ContentKind;

/* What must be undone to get the plain text or HTML that the kind promises. */
typedef enum Syntax {
    SYNTAX_NONE,
    SYNTAX_XML,
    SYNTAX_CALENDAR,
    SYNTAX_FIELDS, /* a header, or a report in the form of one */
} Syntax;

/* Starts as all zeros. */
typedef struct Content {
    ContentKind kind;   /* set by content_settle */
    Syntax syntax;      /* the same */
    bool is_attachment; /* the same: it is offered, or has a file name */
    bool is_offered;    /* as a file to open: its disposition is "attachment" */
    Encoding encoding;
    bool has_encoding;
    bool joins_lines;             /* a space and a line end are no break at all (DelSp, RFC 3676) */
    uint64_t boundary;            /* see content_hash_boundary; 0 if there is none */
    char type[LIMIT_LABEL_BYTES]; /* in lower case; empty if there is none */
    char charset[LIMIT_LABEL_BYTES];     /* the same */
    char filename[LIMIT_FILENAME_BYTES]; /* may hold encoded words */
} Content;

/* Where a part stands in the nearest multipart/alternative. Both are 0 if it is in none. */
typedef struct Alternative {
    unsigned group;   /* the same for all of its parts */
    unsigned version; /* rises with each of its children */
} Alternative;

/* Ignores fields that say nothing of the content. */
void content_take_field(Content *content, Span name, Span value);

/* Decides the kind, once all fields are taken. */
void content_settle(Content *content, bool in_digest);

uint64_t content_hash_boundary(Span boundary);
