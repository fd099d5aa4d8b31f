#include "filter/exempt_key.h"

#include "base/header.h"
#include "mime/identity.h"
#include "mime/lines.h"

struct ExemptKey {
    Identity *header;
    GChecksum *sum;
    bool is_in_body;
    bool saw_verdict;
    Lines lines;
};

static void take_header(ExemptKey *key, const Line *line)
{
    Span text = line->text;
    if (line->starts) {
        key->is_in_body = text.size == 0;
        key->saw_verdict |= header_index(text.bytes, span_index(text, ':')) == HEADER_VERDICT;
    }
    identity_feed(key->header, text.bytes, text.size);
    if (line->ends)
        identity_feed(key->header, "\n", 1);
}

/* Leaves out white space, since wrapping a line adds some. */
static void take_body(ExemptKey *key, Span text)
{
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && !g_ascii_isspace(text.bytes[end]))
            end++;
        g_checksum_update(key->sum, (const guchar *)text.bytes + start, (gssize)(end - start));
    }
}

static void take_line(void *context, const Line *line)
{
    ExemptKey *key = context;
    if (key->is_in_body)
        take_body(key, line->text);
    else
        take_header(key, line);
}

ExemptKey *exempt_key_new(void)
{
    ExemptKey *key = g_new0(ExemptKey, 1);
    key->header = identity_new();
    key->sum = g_checksum_new(G_CHECKSUM_SHA256);
    lines_init(&key->lines, take_line, key);
    return key;
}

void exempt_key_free(ExemptKey *key)
{
    if (!key)
        return;
    identity_free(key->header);
    g_checksum_free(key->sum);
    g_free(key);
}

void exempt_key_feed(ExemptKey *key, const char *bytes, size_t size)
{
    lines_feed(&key->lines, (Span){bytes, size});
}

bool exempt_key_saw_verdict(const ExemptKey *key)
{
    return key->saw_verdict;
}

Digest exempt_key_finish(ExemptKey *key)
{
    lines_finish(&key->lines);
    Digest digest = identity_finish(key->header);
    g_checksum_update(key->sum, digest.bytes, sizeof digest.bytes);
    uint8_t sum[2 * sizeof digest.bytes];
    g_checksum_get_digest(key->sum, sum, &(gsize){sizeof sum});
    memcpy(digest.bytes, sum, sizeof digest.bytes);
    return digest;
}
