/* The host that a browser would ask for, given what a link says (WHATWG URL, 3.5). */
#pragma once

#include "base/span.h"

enum { HOST_NAME_BYTES = 1024 };

typedef struct HostName {
    char ascii[HOST_NAME_BYTES];   /* as in the DNS; an address is in its usual form */
    char unicode[HOST_NAME_BYTES]; /* as shown, if that differs; else empty */
} HostName;

/* Whether `written` is sure to be the host as it stands, but for letter case. */
bool host_name_is_plain(Span written);

/* `written` has no percent escapes left, and need not be UTF-8. Of a long name the end is kept. */
void host_name_read(Span written, HostName *host);
