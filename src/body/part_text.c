#include "body/part_text.h"

#include "mime/charset.h"

enum { SEAM_SEARCH = 1024, META_SEARCH = 1024 };

/* As in a browser, HTML's own label counts only if the part has none. */
static const char *find_charset(const Part *part, char *buffer, size_t capacity)
{
    if (part->content.charset[0] || part->content.kind != CONTENT_HTML)
        return part->content.charset;
    Span label = span_first((Span){part->bytes, part->size}, META_SEARCH);
    label = span_skip(label, span_find(label, "charset=") + strlen("charset="));
    label = span_skip(label, span_starts(label, "\"") || span_starts(label, "'"));
    span_lower(label, buffer, capacity);
    buffer[strcspn(buffer, "\"'; />\r\n")] = '\0';
    return charset_is_wide(buffer, span_of("")) ? "" : buffer;
}

/* The distance from `seam`, going in `direction`, to where a character is sure to start. Stateful
 * charsets are back in ASCII at a line end, and no multi-byte charset uses a space as a half. */
static size_t distance_to_break(const char *seam, ptrdiff_t direction, size_t room)
{
    const char *first = direction < 0 ? seam - 1 : seam;
    for (const char *mark = "\n\x1b "; *mark; mark++)
        for (size_t i = 0; i < MIN(room, SEAM_SEARCH); i++)
            if (first[direction * (ptrdiff_t)i] == *mark)
                return direction < 0 ? i + 1 : i;
    return 0;
}

/* Replaces `*buffer`, which `text` may lie in. */
static Span join_lines(Span text, GString **buffer)
{
    GString *joined = g_string_sized_new(text.size);
    while (text.size > 0) {
        Span line = span_cut(&text, '\n');
        line.size -= span_ends(line, "\r");
        bool flows = span_ends(line, " ");
        span_append(joined, span_first(line, line.size - flows));
        if (!flows)
            g_string_append_c(joined, '\n');
    }
    g_string_free(*buffer, TRUE);
    *buffer = joined;
    return span_of_string(joined);
}

PartText part_text_decode(const Part *part)
{
    char buffer[LIMIT_LABEL_BYTES];
    const char *charset = find_charset(part, buffer, sizeof buffer);
    Span all = {part->bytes, part->size};
    PartText text = {{all, span_of("")}, {g_string_new(NULL), g_string_new(NULL)}};
    if (part->seam > 0 && !charset_is_wide(charset, all)) {
        const char *seam = part->bytes + part->seam;
        text.pieces[0].size = part->seam - distance_to_break(seam, -1, part->seam);
        Span tail = span_skip(all, part->seam + distance_to_break(seam, 1, all.size - part->seam));
        text.pieces[1] = charset_decode(charset, tail, text.buffers[1]);
    }
    text.pieces[0] = charset_decode(charset, text.pieces[0], text.buffers[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(text.pieces) && part->content.joins_lines; i++)
        text.pieces[i] = join_lines(text.pieces[i], &text.buffers[i]);
    return text;
}

void part_text_clear(PartText *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(text->buffers); i++)
        g_string_free(text->buffers[i], TRUE);
}
