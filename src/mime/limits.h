/* Every limit on what is read of a message. docs/reading-mail.md says what happens past each. */
#pragma once

enum {
    LIMIT_LINE_BYTES = 4 << 10,         /* a longer line is read in pieces */
    LIMIT_STRAY_BYTES = 4 << 10,        /* lines in a header that are no fields */
    LIMIT_FIELD_BYTES = 16 << 10,       /* one field, while it is unfolded */
    LIMIT_VALUE_BYTES = 4 << 10,        /* one field, as kept for tokens */
    LIMIT_HEADER_BYTES = 40 << 10,      /* all but the first Subject, From, To and Reply-To */
    LIMIT_FIELDS = 1000,                /* the same */
    LIMIT_LABEL_BYTES = 80,             /* a media type, a charset or the name of a field */
    LIMIT_COMMENT_BYTES = 256,          /* a comment among the parameters of a Content-* field */
    LIMIT_FILENAME_BYTES = 256,         /* its end is kept */
    LIMIT_NESTING = 32,                 /* multiparts inside each other */
    LIMIT_ENCODED_NESTING = 2,          /* transfer-encoded messages inside each other */
    LIMIT_PARTS = 96,                   /* a third each: the first, the last, the largest between */
    LIMIT_PLAIN_BYTES = 128 << 10,      /* one decoded part: its head and its tail */
    LIMIT_HTML_BYTES = 224 << 10,       /* the same */
    LIMIT_TEXT_BYTES = 320 << 10,       /* all parts; the largest attachments are cut first */
    LIMIT_BODY_BYTES = 288 << 10,       /* all parts but the attachments */
    LIMIT_PROSE_BYTES = 10 << 10,       /* text that also gives pairs, stems and shapes */
    LIMIT_HIDDEN_PROSE_BYTES = 2 << 10, /* the same for hidden text */
    LIMIT_HTML_DEPTH = 256,             /* open elements */
    LIMIT_HTML_ATTRIBUTES = 256,        /* in one tag */
    LIMIT_STYLE_RULES = 2048,           /* selectors whose rules bear on what is visible */
    LIMIT_LINK_LAYERS = 4,      /* of percent escapes, and of base64, around a link's target */
    LIMIT_COMBINING_MARKS = 30, /* in a row */
    LIMIT_WORD_BYTES = 64,
};
