#include "mime/decoding/charset.h"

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
};

static GMimeParserOptions *unlabelled;

void charset_init(void)
{
    g_mime_init();
    unlabelled = g_mime_parser_options_new();
    g_mime_parser_options_set_fallback_charsets(unlabelled,
                                                (const char *[]){"utf-8", "windows-1252", NULL});
}

/* UTF-16 without a byte order mark is big-endian (RFC 2781, 4.3), but Windows writes it the other
 * way. The zeros of its spaces and line ends show which. */
static const char *order_utf16(Span bytes)
{
    ptrdiff_t big = 0;
    for (size_t i = 0; i + 1 < bytes.size; i += 2)
        big += (bytes.bytes[i] == 0) - (bytes.bytes[i + 1] == 0);
    return big >= 0 ? "UTF-16BE" : "UTF-16LE";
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
    const char *charset = ucnv_getAlias(label, 0, &status);
    return g_strcmp0(charset, "UTF-16") == 0 ? order_utf16(bytes) : charset;
}

static bool is_wide(const char *charset)
{
    return charset && (g_str_has_prefix(charset, "UTF-16") || g_str_has_prefix(charset, "UTF-32"));
}

bool charset_is_wide(const char *label, Span bytes)
{
    return is_wide(resolve(label, bytes));
}

static size_t count_ascii(Span bytes)
{
    size_t count = 0;
    for (guint64 some[4]; bytes.size - count >= sizeof some; count += sizeof some) {
        memcpy(some, bytes.bytes + count, sizeof some);
        if ((some[0] | some[1] | some[2] | some[3]) & 0x8080808080808080)
            break;
    }
    while (count < bytes.size && (guchar)bytes.bytes[count] < 0x80)
        count++;
    return count;
}

/* Whether converting would change nothing, as with most mail. */
static bool is_utf8_already(const char *charset, Span bytes)
{
    static const char *const seven_bit[] = {"utf-7", "iso_2022", "hz", NULL};
    if (is_wide(charset) || (charset && span_starts_any(span_of(charset), seven_bit)))
        return false;
    Span rest = span_skip(bytes, count_ascii(bytes));
    bool may_be_utf8 =
        charset ? strcmp(charset, "UTF-8") == 0 : span_index(bytes, '\0') == bytes.size;
    while (rest.size > 0 && may_be_utf8) {
        size_t size = 0;
        while (size < rest.size && (guchar)rest.bytes[size] >= 0x80)
            size++;
        if (!g_utf8_validate_len(rest.bytes, size, NULL))
            return false;
        rest = span_skip(rest, size);
        rest = span_skip(rest, count_ascii(rest));
    }
    return rest.size == 0;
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

/* Two shifts in a row, as where two encoded words in ISO-2022-JP meet, stand for no character. */
static void replace_fault(const void *context, UConverterToUnicodeArgs *arguments,
                          const char *bytes, int32_t size, UConverterCallbackReason reason,
                          UErrorCode *status)
{
    if (reason == UCNV_IRREGULAR)
        *status = U_ZERO_ERROR;
    else
        UCNV_TO_U_CALLBACK_SUBSTITUTE(context, arguments, bytes, size, reason, status);
}

static bool convert(const char *charset, Span bytes, GString *buffer)
{
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(charset, &status);
    ucnv_setToUCallBack(converter, replace_fault, NULL, NULL, NULL, &status);
    g_string_set_size(buffer, bytes.size * 4);
    int32_t size = ucnv_toAlgorithmic(UCNV_UTF8, converter, buffer->str, (int32_t)buffer->len,
                                      bytes.bytes, (int32_t)bytes.size, &status);
    g_string_truncate(buffer, (size_t)size);
    ucnv_close(converter);
    return U_SUCCESS(status);
}

Span charset_decode(const char *label, Span bytes, GString *buffer)
{
    const char *charset = resolve(label, bytes);
    if (is_utf8_already(charset, bytes))
        return bytes;
    if (!charset || !convert(charset, bytes, buffer))
        decode_unlabelled(bytes, buffer);
    return span_of_string(buffer);
}
