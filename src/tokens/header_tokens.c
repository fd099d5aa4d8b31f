#include "tokens/header_tokens.h"

#include "mime/decoding/encoded_words.h"
#include "mime/filter_marks.h"
#include "mime/limits.h"
#include "tokens/hop.h"
#include "tokens/url_tokens.h"
#include "tokens/word_tokens.h"

#include <arpa/inet.h>

enum { ATOM_BYTES = 32 };

/* Fields that a person writes, in any script. */
static const char *const worded[] = {"from", "to", "cc", "reply-to", "organization", NULL};
/* Fields whose numbers are versions or levels, and not dates or serial numbers. */
static const char *const numbered[] = {"x-mailer",   "user-agent",   "x-mimeole",
                                       "x-priority", "mime-version", NULL};
/* Fields whose values are random, or give their tokens as the structure. */
static const char *const opaque[] = {"content-type",
                                     "dkim-signature",
                                     "domainkey-signature",
                                     "arc-",
                                     "x-google-dkim",
                                     "x-gm-",
                                     "thread-index",
                                     "autocrypt",
                                     "face",
                                     "x-face",
                                     NULL};

static bool is_among(Span atom, const char *triples)
{
    for (; atom.size == 3 && *triples; triples += 3)
        if (memcmp(atom.bytes, triples, 3) == 0)
            return true;
    return false;
}

static bool is_in_atom(char c)
{
    return g_ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
}

typedef struct Atom {
    Span text;
    int digits;
    int dots;
    bool is_domain; /* it follows "@" */
} Atom;

static Atom take_atom(Span *rest)
{
    const char *at = rest->bytes;
    const char *end = span_end(*rest);
    Atom atom = {0};
    for (; at < end && !g_ascii_isalnum(*at); at++)
        atom.is_domain = *at == '@';
    const char *start = at;
    for (; at < end && is_in_atom(*at); at++) {
        atom.digits += g_ascii_isdigit(*at);
        atom.dots += *at == '.';
    }
    atom.text = span_between(start, at);
    *rest = span_between(at, end);
    return atom;
}

/* What precedes "@" in a Message-ID has dots too, and often holds the date. */
static bool is_host(const Atom *atom, Span rest)
{
    if (atom->dots == 0 || span_starts(rest, "@"))
        return false;
    bool is_address = atom->dots == 3 && atom->digits + 3 == (int)atom->text.size &&
                      atom->text.size <= strlen("255.255.255.255");
    const char *last_label = memrchr(atom->text.bytes, '.', atom->text.size);
    for (const char *at = last_label + 1; at < span_end(atom->text); at++)
        if (!g_ascii_isalpha(*at))
            return is_address;
    return true;
}

/* Adds host names and plain words, up to a date. */
static void add_atoms(TokenSet *set, Prefix prefix, Span value, bool with_numbers)
{
    while (value.size > 0) {
        Atom atom = take_atom(&value);
        char buffer[ATOM_BYTES];
        if (is_host(&atom, value)) {
            url_tokens_add_host(set, prefix, atom.text);
        } else if (atom.text.size > 1 - (size_t)with_numbers && atom.text.size < sizeof buffer &&
                   (with_numbers || atom.digits == 0)) {
            Span word = span_lower(atom.text, buffer, sizeof buffer);
            if (is_among(word, "montuewedthufrisatsunjanfebmaraprmayjunjulaugsepoctnovdec"))
                return;
            token_set_add(set, prefix, word);
        }
    }
}

static void add_domains(TokenSet *set, Prefix prefix, Span value)
{
    while (value.size > 0) {
        Atom atom = take_atom(&value);
        if (atom.is_domain)
            url_tokens_add_host(set, prefix, atom.text);
    }
}

typedef struct HeaderTokens {
    TokenSet *set;
    Prose *prose;
    const char *charset;
    GString *decoded;
    Oddities oddities;
    Span later_fields;
    bool is_past_arrival; /* the hop by which the message reached the site */
} HeaderTokens;

/* An IPv6 client can take any address in its network, so only the networks give tokens. */
static void add_address(TokenSet *set, Prefix prefix, const struct in6_addr *address)
{
    char text[INET6_ADDRSTRLEN];
    if (IN6_IS_ADDR_V4MAPPED(address)) {
        inet_ntop(AF_INET, &address->s6_addr[12], text, sizeof text);
        url_tokens_add_host(set, prefix, span_of(text));
        return;
    }
    for (size_t bytes = 4; bytes <= 8 && !IN6_IS_ADDR_UNSPECIFIED(address); bytes += 2) {
        struct in6_addr network = {0};
        memcpy(&network, address, bytes);
        token_set_add(set, prefix, span_of(inet_ntop(AF_INET6, &network, text, sizeof text)));
    }
}

static bool has_field(Span fields, const char *name)
{
    for (; fields.size > 0; span_cut(&fields, '\0'))
        if (span_is(span_cut(&fields, '\0'), name))
            return true;
    return false;
}

/* The milter and a later report must get the same tokens. So the hops within the site give none,
 * and the hop by which the message arrived gives only what the milter knows: the client. */
static void add_hop(HeaderTokens *header, Prefix prefix, Span value)
{
    if (header->is_past_arrival) {
        add_atoms(header->set, prefix, span_cut(&value, ';'), false);
        return;
    }
    Hop hop = hop_parse(value);
    if (!hop.has_client || (hop_is_internal(&hop) && has_field(header->later_fields, "received")))
        return;
    header->is_past_arrival = true;
    add_atoms(header->set, prefix, hop.helo, false);
    add_atoms(header->set, prefix, hop.name, false);
    add_address(header->set, prefix, &hop.address);
}

static Span decode(HeaderTokens *header, Span value)
{
    g_string_truncate(header->decoded, 0);
    encoded_words_decode(value, header->charset, header->decoded);
    return span_of_string(header->decoded);
}

static void add_value(HeaderTokens *header, Span name, Span value)
{
    char label[LIMIT_LABEL_BYTES + 1];
    memcpy(label, name.bytes, name.size);
    memcpy(label + name.size, ":", 2);
    Prefix prefix = prefix_of(label);
    TokenSet *set = header->set;
    if (span_is(name, "received")) {
        add_hop(header, prefix, value);
    } else if (span_is(name, "subject")) {
        header->oddities |=
            prose_read(header->prose, filter_marks_strip_subject(decode(header, value)), true);
    } else if (span_is_any(name, worded)) {
        header->oddities |= word_tokens_add(set, prefix, decode(header, value));
        add_domains(set, prefix, value);
    } else if (span_ends(name, "message-id") || span_is(name, "references") ||
               span_is(name, "in-reply-to")) {
        add_domains(set, prefix, value);
    } else if (!span_starts_any(name, opaque)) {
        add_atoms(set, prefix, value, span_is_any(name, numbered));
    }
}

Oddities header_tokens_add(TokenSet *set, Prose *prose, Span fields, const char *charset)
{
    g_autoptr(GString) decoded = g_string_new(NULL);
    HeaderTokens header = {set, prose, charset, .decoded = decoded};
    Prefix field = prefix_of("field:");
    Prefix order = prefix_of("order:");
    uint32_t previous = 0;
    while (fields.size > 0) {
        Span name = span_cut(&fields, '\0');
        Span value = span_cut(&fields, '\0');
        if (name.size == 0) {
            header.oddities |= prose_read(prose, decode(&header, value), false);
            continue;
        }
        header.later_fields = fields;
        add_value(&header, name, value);
        if (span_is(name, "received")) /* delivery adds some */
            continue;
        uint32_t hash = token_set_add(set, field, name);
        if (previous)
            token_set_add_pair(set, order, previous, hash);
        previous = hash;
    }
    return header.oddities;
}
