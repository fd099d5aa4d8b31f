/* Undoes a Content-Transfer-Encoding line by line, and reads on after damage. */
#pragma once

#include "mime/lines.h"

typedef enum Encoding {
    ENCODING_NONE,
    ENCODING_BASE64,
    ENCODING_QUOTED_PRINTABLE,
    ENCODING_UUENCODE,
} Encoding;

/* Starts with its encoding set and all else zero. */
typedef struct Transfer {
    Encoding encoding;
    int state;
    guint32 saved;
} Transfer;

/* By how much output can exceed input. */
enum { TRANSFER_SLACK = 16 };

/* Both return how much they wrote to `out`. */
size_t transfer_decode(Transfer *transfer, const Line *line, char *out);
size_t transfer_finish(Transfer *transfer, char *out);
