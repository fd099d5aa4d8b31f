#include "mime/charset.h"

#include <gmime/gmime.h>
#include <unicode/ucnv.h>

/* Labels that senders use for a larger set. NULL stands for UTF-8 or else windows-1252. */
static const struct {
    const char *label;
    const char *charset;
} aliases[] = {
    {"", NULL},
    {"us-ascii", NULL},
    {"iso-8859-1", NULL},
    {"utf-8", "UTF-8"},
    {"windows-1252", NULL},
    {"ascii", NULL},
    {"latin1", NULL},
    {"iso8859-1", NULL},
    {"ansi_x3.4-1968", NULL},
    {"iso-8859-9", "windows-1254"},
    {"iso-8859-11", "windows-874"},
    {"tis-620", "windows-874"},
    {"gb2312", "gb18030"},
    {"gb_2312-80", "gb18030"},
    {"gb2312_charset", "gb18030"},
    {"gbk", "gb18030"},
    {"x-gbk", "gb18030"},
    {"cp936", "gb18030"},
    {"euc-cn", "gb18030"},
    {"chinesebig5", "Big5"},
    {"euc-kr", "windows-949"},
    {"cp949", "windows-949"},
    {"ks_c_5601-1987", "windows-949"},
    {"unicode-1-1-utf-7", "UTF-7"},
    {"utf-16", "UTF-16LE"},
};

static GMimeParserOptions *unlabelled;

void charset_init(void)
{
    if (unlabelled)
        return;
    g_mime_init();
    unlabelled = g_mime_parser_options_new();
    g_mime_parser_options_set_fallback_charsets(unlabelled,
                                                (const char *[]){"utf-8", "windows-1252", NULL});
}

/* ICU's name for the charset, or NULL. A byte order mark overrules the label. */
static const char *resolve(const char *label, Span bytes)
{
    UErrorCode status = U_ZERO_ERROR;
    if (bytes.size > 0 && (guchar)bytes.bytes[0] >= 0xef) {
        const char *marked =
            ucnv_detectUnicodeSignature(bytes.bytes, (int32_t)bytes.size, NULL, &status);
        if (marked && g_str_has_prefix(marked, "UTF-"))
            return marked;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (strcmp(label, aliases[i].label) == 0)
            return aliases[i].charset;
    return ucnv_getAlias(label, 0, &status);
}

static bool is_wide(const char *charset)
{
    return charset && (g_str_has_prefix(charset, "UTF-16") || g_str_has_prefix(charset, "UTF-32"));
}

bool charset_is_wide(const char *label, Span bytes)
{
    return is_wide(resolve(label, bytes));
}

static bool is_plain_ascii(const char *charset, Span bytes)
{
    static const char *const seven_bit[] = {"utf-7", "iso_2022", "hz", NULL};
    if (is_wide(charset) || (charset && span_starts_any(span_of(charset), seven_bit)))
        return false;
    guint64 seen = 0;
    for (; bytes.size >= sizeof seen; bytes = span_skip(bytes, sizeof seen)) {
        guint64 eight;
        memcpy(&eight, bytes.bytes, sizeof eight);
        seen |= eight;
    }
    for (size_t i = 0; i < bytes.size; i++)
        seen |= (guchar)bytes.bytes[i];
    return (seen & 0x8080808080808080) == 0;
}

static void decode_unlabelled(Span bytes, GString *buffer)
{
    g_string_truncate(buffer, 0);
    while (bytes.size > 0) /* the result would end at a NUL */
        span_append(buffer, span_cut(&bytes, '\0'));
    g_autofree char *text = g_mime_utils_decode_8bit(unlabelled, buffer->str, buffer->len);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_assign(buffer, valid);
}

Span charset_decode(const char *label, Span bytes, GString *buffer)
{
    const char *charset = resolve(label, bytes);
    if (is_plain_ascii(charset, bytes))
        return bytes;
    UErrorCode status = U_ZERO_ERROR;
    if (charset) {
        g_string_set_size(buffer, bytes.size * 4);
        int32_t size = ucnv_convert("UTF-8", charset, buffer->str, (int32_t)buffer->len,
                                    bytes.bytes, (int32_t)bytes.size, &status);
        g_string_truncate(buffer, (size_t)size);
    }
    if (!charset || U_FAILURE(status))
        decode_unlabelled(bytes, buffer);
    return span_of_string(buffer);
}
