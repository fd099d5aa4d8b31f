#include "tokens/hop.h"

#include <arpa/inet.h>

/* Takes "[192.0.2.1]" or "[IPv6:2001:db8::1]" from anywhere in `text`. */
static bool parse_address(Span text, struct in6_addr *address)
{
    span_cut(&text, '[');
    text = span_cut(&text, ']');
    text = span_skip(text, span_starts(text, "ipv6:") ? strlen("ipv6:") : 0);
    char buffer[INET6_ADDRSTRLEN];
    span_lower(text, buffer, sizeof buffer);
    if (inet_pton(AF_INET, buffer, &address->s6_addr[12]) != 1)
        return inet_pton(AF_INET6, buffer, address) == 1;
    address->s6_addr[10] = address->s6_addr[11] = 0xff;
    return true;
}

/* `comment` is "name [address]", in which Sendmail may put "login@" before the name. */
static Span confirmed_name(Span comment)
{
    Span name = span_trim(span_first(comment, span_index(comment, '[')));
    if (span_index(name, '@') < name.size)
        span_cut(&name, '@');
    return name.size == 0 || span_has(comment, "(may be forged") ? span_of("unknown") : name;
}

static bool is_loopback(const struct in6_addr *address)
{
    return IN6_IS_ADDR_V4MAPPED(address) ? address->s6_addr[12] == 127
                                         : IN6_IS_ADDR_LOOPBACK(address);
}

/* RFC 1918, and the unique and link-local addresses of IPv6. */
static bool is_private(const struct in6_addr *address)
{
    const uint8_t *v4 = address->s6_addr + 12;
    if (!IN6_IS_ADDR_V4MAPPED(address))
        return (address->s6_addr[0] & 0xfe) == 0xfc || IN6_IS_ADDR_LINKLOCAL(address);
    return v4[0] == 10 || (v4[0] == 172 && v4[1] >> 4 == 1) || (v4[0] == 192 && v4[1] == 168);
}

/* The client chooses its HELO and the names in its certificate. So the address is looked for in
 * the first comment, and the protocol outside all comments. */
static bool is_by_lmtp(Span rest)
{
    size_t depth = 0;
    for (; rest.size > 0 && (depth > 0 || !span_starts(rest, " with ")); rest = span_skip(rest, 1))
        depth += rest.bytes[0] == '(' ? 1 : -(size_t)(rest.bytes[0] == ')' && depth > 0);
    return span_starts(rest, " with lmtp") || span_starts(rest, " with local");
}

Hop hop_parse(Span value)
{
    Hop hop = {span_of(""), span_of("unknown"), .has_client = false};
    if (!span_starts(value, "from "))
        return hop;
    Span rest = span_trim_start(span_skip(value, strlen("from ")));
    hop.helo = span_cut(&rest, ' ');
    Span comment = span_trim_start(rest);
    comment = span_starts(comment, "(") ? span_skip(span_cut(&comment, ')'), 1) : span_of("");
    if (parse_address(comment, &hop.address))
        hop.name = confirmed_name(comment);
    else
        parse_address(hop.helo, &hop.address);
    /* Postfix presents mail from its sendmail command to a milter as that of such a client. */
    bool is_command = span_is(hop.helo, "localhost") && is_loopback(&hop.address);
    hop.has_client = !is_command && !is_by_lmtp(rest);
    return hop;
}

bool hop_is_internal(const Hop *hop)
{
    return !hop->has_client || is_loopback(&hop->address) || is_private(&hop->address);
}
