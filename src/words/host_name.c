#include "words/host_name.h"

#include <arpa/inet.h>
#include <unicode/uchar.h>
#include <unicode/uidna.h>

enum { WRITTEN_BYTES = 255 }; /* without what is invisible; no name in the DNS is longer */

bool host_name_is_plain(Span written)
{
    size_t last_label = 0;
    for (size_t i = 0; i < written.size; i++) {
        char c = written.bytes[i];
        if (c == '.' && i + 1 < written.size)
            last_label = i + 1;
        else if (!g_ascii_isalnum(c) && (c != '-' || (i > 0 && written.bytes[i - 1] == '-')))
            return false;
    }
    return written.size == 0 || g_ascii_isalpha(written.bytes[last_label]);
}

static void keep_visible(Span written, GString *visible)
{
    const char *end = NULL;
    g_utf8_validate_len(written.bytes, written.size, &end);
    for (const char *at = written.bytes; at < end; at = g_utf8_next_char(at))
        if (!u_hasBinaryProperty((UChar32)g_utf8_get_char(at), UCHAR_DEFAULT_IGNORABLE_CODE_POINT))
            span_append(visible, span_between(at, g_utf8_next_char(at)));
    g_string_erase(visible, 0, (gssize)(visible->len - MIN(visible->len, WRITTEN_BYTES)));
}

typedef int32_t Mapping(const UIDNA *idna, const char *name, int32_t size, char *out,
                        int32_t capacity, UIDNAInfo *info, UErrorCode *status);

static void map(Mapping *mapping, const char *name, char *out)
{
    UErrorCode status = U_ZERO_ERROR;
    UIDNAInfo info = UIDNA_INFO_INITIALIZER;
    UIDNA *idna =
        uidna_openUTS46(UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE, &status);
    int32_t size = mapping(idna, name, -1, out, HOST_NAME_BYTES - 1, &info, &status);
    uidna_close(idna);
    out[U_SUCCESS(status) ? size : 0] = '\0';
}

/* Text can run on after a link, in Chinese even without a space. No host has punctuation, and no
 * top-level domain goes on from ASCII into another script. */
static void cut_run_on_text(char *name)
{
    name[strcspn(name, " \t\r\n,;:!?()<>\"/\\#")] = '\0';
    char *dot = strrchr(name, '.');
    size_t ascii = dot ? strspn(dot + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
    if (ascii > 0 && (guchar)dot[1 + ascii] >= 0x80)
        dot[1 + ascii] = '\0';
}

/* Browsers take an IPv4 address in hex, in octal or as one number, as inet_aton does. */
static void read_address(char *name)
{
    struct in_addr address;
    size_t size = strlen(name);
    while (size > 0 && name[size - 1] == '.')
        name[--size] = '\0';
    if (inet_aton(name, &address))
        inet_ntop(AF_INET, &address, name, HOST_NAME_BYTES);
}

static bool read_ipv6(Span written, char *name)
{
    struct in6_addr address;
    span_lower(span_skip(span_cut(&written, ']'), 1), name, HOST_NAME_BYTES);
    if (inet_pton(AF_INET6, name, &address) != 1)
        return false;
    if (IN6_IS_ADDR_V4MAPPED(&address))
        return inet_ntop(AF_INET, &address.s6_addr[12], name, HOST_NAME_BYTES);
    return inet_ntop(AF_INET6, &address, name, HOST_NAME_BYTES);
}

void host_name_read(Span written, HostName *host)
{
    host->unicode[0] = '\0';
    if (span_starts(written, "[") && read_ipv6(written, host->ascii))
        return;
    g_autoptr(GString) visible = g_string_new(NULL);
    keep_visible(written, visible);
    map(uidna_nameToUnicodeUTF8, visible->str, host->unicode);
    cut_run_on_text(host->unicode);
    map(uidna_nameToASCII_UTF8, host->unicode, host->ascii);
    if (strcmp(host->ascii, host->unicode) == 0)
        host->unicode[0] = '\0';
    read_address(host->ascii);
}
