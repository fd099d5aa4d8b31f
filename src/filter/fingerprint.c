#include "filter/fingerprint.h"

#include "base/header.h"
#include "mime/identity.h"
#include "mime/lines.h"

struct Fingerprint {
    Identity *header;
    GChecksum *sum;
    bool is_in_body;
    bool saw_verdict;
    Lines lines;
};

static void take_header(Fingerprint *fingerprint, const Line *line)
{
    Span text = line->text;
    if (line->starts) {
        fingerprint->is_in_body = text.size == 0;
        fingerprint->saw_verdict |=
            header_index(text.bytes, span_index(text, ':')) == HEADER_VERDICT;
    }
    identity_feed(fingerprint->header, text.bytes, text.size);
    if (line->ends)
        identity_feed(fingerprint->header, "\n", 1);
}

/* Leaves out white space, since wrapping a line adds some. */
static void take_body(Fingerprint *fingerprint, Span text)
{
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && !g_ascii_isspace(text.bytes[end]))
            end++;
        g_checksum_update(fingerprint->sum, (const guchar *)text.bytes + start,
                          (gssize)(end - start));
    }
}

static void take_line(void *context, const Line *line)
{
    Fingerprint *fingerprint = context;
    if (fingerprint->is_in_body)
        take_body(fingerprint, line->text);
    else
        take_header(fingerprint, line);
}

Fingerprint *fingerprint_new(void)
{
    Fingerprint *fingerprint = g_new0(Fingerprint, 1);
    fingerprint->header = identity_new();
    fingerprint->sum = g_checksum_new(G_CHECKSUM_SHA256);
    lines_init(&fingerprint->lines, take_line, fingerprint);
    return fingerprint;
}

void fingerprint_free(Fingerprint *fingerprint)
{
    if (!fingerprint)
        return;
    identity_free(fingerprint->header);
    g_checksum_free(fingerprint->sum);
    g_free(fingerprint);
}

void fingerprint_feed(Fingerprint *fingerprint, const char *bytes, size_t size)
{
    lines_feed(&fingerprint->lines, (Span){bytes, size});
}

bool fingerprint_saw_verdict(const Fingerprint *fingerprint)
{
    return fingerprint->saw_verdict;
}

Digest fingerprint_finish(Fingerprint *fingerprint)
{
    lines_finish(&fingerprint->lines);
    Digest digest = identity_finish(fingerprint->header);
    g_checksum_update(fingerprint->sum, digest.bytes, sizeof digest.bytes);
    uint8_t sum[2 * sizeof digest.bytes];
    g_checksum_get_digest(fingerprint->sum, sum, &(gsize){sizeof sum});
    memcpy(digest.bytes, sum, sizeof digest.bytes);
    return digest;
}
