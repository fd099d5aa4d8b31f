#include "config/network.h"

#include <arpa/inet.h>
#include <glib.h>
#include <string.h>

enum { IPV4_BITS = 32, IPV6_BITS = 128 };

static struct in6_addr mapped(struct in_addr ipv4)
{
    struct in6_addr address = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&address.s6_addr[12], &ipv4, sizeof ipv4);
    return address;
}

bool network_parse(const char *text, Network *network)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    if (!parts[0])
        return false;
    const char *address = g_strstrip(g_strdelimit(parts[0], "[]", ' '));
    struct in_addr ipv4;
    unsigned width = IPV6_BITS;
    if (inet_pton(AF_INET, address, &ipv4) == 1) {
        network->address = mapped(ipv4);
        width = IPV4_BITS;
    } else if (inet_pton(AF_INET6, address, &network->address) != 1) {
        return false;
    }
    guint64 bits = width;
    if (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, width, &bits, NULL))
        return false;
    network->prefix = IPV6_BITS - width + (unsigned)bits;
    return true;
}

bool network_contains(const Network *network, const struct sockaddr *peer)
{
    struct in6_addr address;
    if (peer->sa_family == AF_INET)
        address = mapped(((const struct sockaddr_in *)peer)->sin_addr);
    else if (peer->sa_family == AF_INET6)
        address = ((const struct sockaddr_in6 *)peer)->sin6_addr;
    else
        return false;
    size_t whole = network->prefix / 8;
    unsigned rest = network->prefix % 8;
    return memcmp(&address, &network->address, whole) == 0 &&
           (rest == 0 ||
            (address.s6_addr[whole] ^ network->address.s6_addr[whole]) >> (8 - rest) == 0);
}
