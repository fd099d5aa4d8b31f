/* A range of IP addresses. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

/* An IPv4 address is held in its IPv6 form, ::ffff:a.b.c.d. */
typedef struct Network {
    struct in6_addr address;
    unsigned prefix;
} Network;

/* Takes ADDRESS or ADDRESS/BITS, with or without Postfix's brackets. */
bool network_parse(const char *text, Network *network);

bool network_contains(const Network *network, const struct sockaddr *peer);
