#include "users/address.h"

#include <string.h>

static char *fold(const char *text)
{
    if (g_str_is_ascii(text) || !g_utf8_validate(text, -1, NULL))
        return g_ascii_strdown(text, -1);
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

char *address_fold_domain(const char *domain)
{
    g_autofree char *decoded =
        g_hostname_is_ascii_encoded(domain) ? g_hostname_to_unicode(domain) : NULL;
    char *folded = fold(decoded ? decoded : domain);
    if (g_str_has_suffix(folded, "."))
        folded[strlen(folded) - 1] = '\0';
    return folded;
}

static char *unwrap(char *text)
{
    text += *g_strstrip(text) == '\\'; /* the mark of a final name is no part of the name */
    if (*text == '<' && g_str_has_suffix(text, ">")) {
        text[strlen(text) - 1] = '\0';
        text = g_strstrip(text + 1);
    }
    char *route_end = *text == '@' && text[1] != '[' ? strchr(text, ':') : NULL;
    return route_end ? route_end + 1 : text;
}

/* Removes quotes and backslashes in place. Returns the last @ outside them, or NULL. */
static char *unquote(char *text)
{
    char *at = NULL;
    char *out = text;
    bool quoted = false;
    for (const char *in = text; *in; in++) {
        if (*in == '"') {
            quoted = !quoted;
            continue;
        }
        if (*in == '\\' && in[1])
            in++;
        else if (*in == '@' && !quoted)
            at = out;
        *out++ = *in;
    }
    *out = '\0';
    return at;
}

static bool is_text(const char *text)
{
    for (const char *c = text; *c; c++)
        if (g_ascii_iscntrl(*c))
            return false;
    return *text && g_utf8_validate(text, -1, NULL);
}

bool address_parse(const char *text, Address *address)
{
    *address = (Address){0};
    char copy[ADDRESS_MAX + 1];
    if (g_strlcpy(copy, text, sizeof copy) > ADDRESS_MAX)
        return false;
    char *local = unwrap(copy);
    char *at = unquote(local);
    if (!is_text(local) || (at && !at[1 + strspn(at + 1, ".")]))
        return false;
    if (at) {
        *at = '\0';
        address->domain = address_fold_domain(at + 1);
    }
    address->local = fold(local);
    return true;
}

void address_clear(Address *address)
{
    g_clear_pointer(&address->local, g_free);
    g_clear_pointer(&address->domain, g_free);
}

char *address_join(const char *local, const char *domain)
{
    return g_strconcat(local, domain ? "@" : NULL, domain, NULL);
}

char *address_normalise(const char *text)
{
    g_auto(Address) address = {0};
    return address_parse(text, &address) ? address_join(address.local, address.domain) : NULL;
}

size_t address_user_length(const char *local, const char *delimiters)
{
    size_t length = strcspn(local, delimiters);
    return length > 0 ? length : strlen(local);
}
