/* One Received field: which client a server took the message from. */
#pragma once

#include "base/span.h"

#include <netinet/in.h>

typedef struct Hop {
    Span helo;
    Span name;       /* what the server found in the DNS and confirmed, or else "unknown" */
    bool has_client; /* false if the message came from a program on the server, or by LMTP */
    struct in6_addr address; /* IPv4 is mapped; all zeros if the field has none */
} Hop;

/* Knows the forms of Postfix, Sendmail and Exim. The result points into `value`. */
Hop hop_parse(Span value);

/* Whether the message was only passed on within the site: the hop has no client, or one with a
 * loopback or private address. */
bool hop_is_internal(const Hop *hop);
