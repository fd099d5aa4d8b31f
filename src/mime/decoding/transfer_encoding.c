#include "mime/decoding/transfer_encoding.h"

#include <gmime/gmime.h>

size_t transfer_finish(Transfer *transfer, char *out)
{
    size_t size = 0;
    if (transfer->encoding == ENCODING_BASE64 && transfer->state >= 2)
        size = g_base64_decode_step("==", (size_t)(4 - transfer->state), (guchar *)out,
                                    &transfer->state, &transfer->saved);
    transfer->state = 0;
    return size;
}

/* Padding ends a group, not the text. */
static size_t decode_groups(Transfer *transfer, Span text, char *out)
{
    size_t size = 0;
    while (text.size > 0) {
        size_t before = text.size;
        Span groups = span_cut(&text, '=');
        size += g_base64_decode_step(groups.bytes, groups.size, (guchar *)out + size,
                                     &transfer->state, &transfer->saved);
        if (groups.size < before)
            size += transfer_finish(transfer, out + size);
    }
    return size;
}

static size_t count_controls(const char *bytes, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] && g_ascii_iscntrl(bytes[i]) && !g_ascii_isspace(bytes[i]);
    return count;
}

/* A lost character would garble all that follows. If a line of whole groups begins in the middle of
 * one, and is more like text when read alone, it is read alone. */
static size_t decode_base64(Transfer *transfer, const Line *line, char *out)
{
    bool out_of_step = transfer->state != 0 && line->starts && line->text.size % 4 == 0;
    size_t size = decode_groups(transfer, line->text, out);
    size_t controls = out_of_step ? count_controls(out, size) : 0;
    if (controls == 0)
        return size;
    Transfer alone = {.encoding = ENCODING_BASE64};
    char other[LIMIT_LINE_BYTES + TRANSFER_SLACK];
    size_t other_size = decode_groups(&alone, span_first(line->text, LIMIT_LINE_BYTES), other);
    if (count_controls(other, other_size) > 0 || other_size < 12)
        return size;
    *transfer = alone;
    memcpy(out, other, other_size);
    return other_size;
}

typedef size_t Step(const guchar *in, size_t size, guchar *out, int *state, guint32 *saved);

static size_t decode_with(Step *step, Transfer *transfer, Span text, char *out)
{
    return step((const guchar *)text.bytes, text.size, (guchar *)out, &transfer->state,
                &transfer->saved);
}

/* GMime goes byte by byte, so it is given only escapes that are broken or cut in two. */
static size_t decode_quoted(Transfer *transfer, const Line *line, char *out)
{
    Span text = line->ends ? span_trim_end(line->text) : line->text;
    size_t size = 0;
    while (text.size > 0) {
        Span plain = span_first(text, transfer->state == 0 ? span_index(text, '=') : 0);
        Span escape = span_first(span_skip(text, plain.size), strlen("=3D"));
        memcpy(out + size, plain.bytes, plain.size);
        size += plain.size;
        if (line->ends && transfer->state == 0 && escape.size == 1) /* a soft line break */
            return size;
        if (transfer->state == 0 && escape.size == 3 && g_ascii_isxdigit(escape.bytes[1]) &&
            g_ascii_isxdigit(escape.bytes[2]))
            out[size++] = ascii_hex_byte(escape.bytes + 1);
        else if (escape.size > 0)
            size += decode_with(g_mime_encoding_quoted_decode_step, transfer, escape, out + size);
        text = span_between(span_end(escape), span_end(text));
    }
    if (line->ends)
        size +=
            decode_with(g_mime_encoding_quoted_decode_step, transfer, span_of("\n"), out + size);
    return size;
}

size_t transfer_decode(Transfer *transfer, const Line *line, char *out)
{
    Span text = line->text;
    switch (transfer->encoding) {
    case ENCODING_BASE64:
        return decode_base64(transfer, line, out);
    case ENCODING_QUOTED_PRINTABLE:
        return decode_quoted(transfer, line, out);
    case ENCODING_UUENCODE:
        if (text.size == 0 || !line->starts || g_ascii_islower(text.bytes[0])) /* begin, end */
            return 0;
        *transfer = (Transfer){.encoding = ENCODING_UUENCODE};
        return decode_with(g_mime_encoding_uudecode_step, transfer, text, out);
    case ENCODING_NONE:
        break;
    }
    memcpy(out, text.bytes, text.size);
    out[text.size] = '\n';
    return text.size + line->ends;
}
