/* Where a socket listens, in the spellings of Sendmail and of Postfix. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Endpoint {
    int family; /* AF_UNIX, AF_INET or AF_INET6 */
    char *name; /* the path or the host; free it with g_free */
    unsigned port;
} Endpoint;

/* Takes PATH, unix:PATH, local:PATH, inet:PORT, inet:PORT@HOST, inet:HOST:PORT, and the last three
 * with inet6. Without a host it is loopback. */
bool endpoint_parse(const char *text, Endpoint *endpoint, GError **error);

/* In Sendmail's spelling. Free it with g_free. */
char *endpoint_format(const Endpoint *endpoint);
