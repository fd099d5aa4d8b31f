#include "body/part_text.h"

#include "body/calendar.h"
#include "body/xml.h"
#include "mime/decoding/charset.h"
#include "mime/decoding/encoded_words.h"

enum { SEAM_SEARCH = 1024, META_SEARCH = 1024 };

/* As in a browser, the own label of HTML or XML counts only if the part has none. */
static const char *find_charset(const Part *part, char *buffer, size_t capacity)
{
    const Content *content = &part->content;
    if (content->charset[0] || content->kind != CONTENT_HTML || content->syntax == SYNTAX_CALENDAR)
        return content->charset;
    Span label = span_first((Span){part->bytes, part->size}, META_SEARCH);
    bool is_declared = content->syntax == SYNTAX_XML && span_has(label, "encoding=");
    const char *key = is_declared ? "encoding=" : "charset=";
    label = span_skip(label, span_find(label, key) + strlen(key));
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

static size_t count_quote_marks(Span line)
{
    size_t count = 0;
    while (count < line.size && line.bytes[count] == '>')
        count++;
    return count;
}

/* A line that ends with a space goes on in the next, if that is quoted as deeply (RFC 3676, 4.1).
 */
static void join_lines(Span text, GString *joined)
{
    bool flows = false;
    while (text.size > 0) {
        Span line = span_cut(&text, '\n');
        line.size -= span_ends(line, "\r");
        size_t depth = count_quote_marks(line);
        Span words = span_skip(line, depth + span_starts(span_skip(line, depth), " "));
        line = flows ? words : line;
        flows = span_ends(words, " ") && !span_is(words, "-- ") && count_quote_marks(text) == depth;
        span_append(joined, span_first(line, line.size - flows));
        if (!flows)
            g_string_append_c(joined, '\n');
    }
}

static void decode_fields(Span text, GString *decoded)
{
    while (text.size > 0) { /* a word that is never closed must not take all that follows */
        size_t size = 0;
        do
            size += span_index(span_skip(text, size), '\n') + 1;
        while (size < text.size && g_ascii_isspace(text.bytes[size]));
        encoded_words_decode(span_first(text, size), "", decoded);
        g_string_append_c(decoded, '\n');
        text = span_skip(text, size);
    }
}

typedef void Rewriter(Span text, GString *out);

/* Replaces `*buffer`, which `text` may lie in. */
static Span rewrite(Rewriter *rewriter, Span text, GString **buffer)
{
    GString *out = g_string_sized_new(text.size);
    rewriter(text, out);
    g_string_free(*buffer, TRUE);
    *buffer = out;
    return span_of_string(out);
}

static Span decode_calendar(const char *charset, Span bytes, GString **buffer)
{
    g_autoptr(GString) unfolded = g_string_new(NULL);
    Span text;
    if (charset_is_wide(charset, bytes)) {
        calendar_unfold(charset_decode(charset, bytes, *buffer), unfolded);
        text = span_of_string(unfolded);
    } else {
        calendar_unfold(bytes, unfolded);
        text = charset_decode(charset, span_of_string(unfolded), *buffer);
    }
    return rewrite(calendar_to_html, text, buffer);
}

static Span decode(const Content *content, const char *charset, Span bytes, GString **buffer)
{
    if (content->syntax == SYNTAX_CALENDAR)
        return decode_calendar(charset, bytes, buffer);
    Span text = charset_decode(charset, bytes, *buffer);
    if (content->syntax != SYNTAX_NONE)
        return rewrite(content->syntax == SYNTAX_XML ? xml_to_html : decode_fields, text, buffer);
    return content->joins_lines ? rewrite(join_lines, text, buffer) : text;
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
        text.pieces[1] = decode(&part->content, charset, tail, &text.buffers[1]);
    }
    text.pieces[0] = decode(&part->content, charset, text.pieces[0], &text.buffers[0]);
    return text;
}

void part_text_clear(PartText *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(text->buffers); i++)
        g_string_free(text->buffers[i], TRUE);
}
