#include "mime/blanks.h"

#include "base/span.h"

/* What a run keeps at each end. In HTML the end may hold a link for the text that follows. */
enum { RUN_HEAD = 64, RUN_TAIL = 256, PLAIN_RUN_END = 8, CLOSER_BYTES = 16 };

/* Markup that shows nothing. Each opener is also enough to stand for a start that was cut off. */
static const struct {
    const char *opener;
    const char *closer;
} enclosures[] = {{"<!--", "-->"}, {"<style", "</style"}, {"<script", "</script"}, {"<", ">"}};

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || (guchar)c >= 0x80;
}

static bool starts_markup(Span text)
{
    return text.size > 1 && text.bytes[0] == '<' &&
           (g_ascii_isalpha(text.bytes[1]) || text.bytes[1] == '/' || text.bytes[1] == '!');
}

static size_t enclosure_of(Span text)
{
    for (size_t i = 0;; i++) {
        const char *opener = enclosures[i].opener;
        Span after = span_skip(text, strlen(opener));
        bool name_goes_on = g_ascii_isalpha(opener[1]) && after.size > 0 && after.bytes[0] != '>' &&
                            !g_ascii_isspace(after.bytes[0]);
        if (span_starts(text, opener) && !name_goes_on)
            return i;
    }
}

/* Spaces and invisible characters in UTF-8. */
static size_t size_of_wide_blank(Span text)
{
    const guchar *at = (const guchar *)text.bytes;
    unsigned two = text.size > 1 ? at[0] << 8 | at[1] : 0;
    if (two == 0xc2a0 || two == 0xc2ad || two == 0xcd8f)
        return 2;
    if (two == 0xe280 || two == 0xe281 || two == 0xe380 || two == 0xefbb)
        return MIN(3, text.size);
    return at[0] == 0xa0; /* Latin-1 */
}

static size_t size_of_blank_entity(Span text)
{
    static const char *const blanks[] = {"&nbsp",   "&zw",   "&shy;",  "&ensp",  "&emsp",
                                         "&thinsp", "&#32;", "&#160;", "&#xa0;", "&#847;",
                                         "&#820",   "&#819", "&#x200", NULL};
    if (!span_starts_any(text, blanks))
        return 1;
    return MIN(span_index(span_first(text, strlen("&thinsp")), ';') + 1, text.size);
}

/* Of the blank, sign or piece of markup that `text` starts with. 0 for a letter or a digit, and
 * more than all of `text` for markup that is still open. */
static size_t size_of_blank(Span text, bool is_html)
{
    char first = text.bytes[0];
    if (is_letter(first))
        return (guchar)first >= 0x80 ? size_of_wide_blank(text) : 0;
    if (is_html && first == '&')
        return size_of_blank_entity(text);
    if (!is_html || !starts_markup(text))
        return 1;
    const char *closer = enclosures[enclosure_of(text)].closer;
    size_t end = closer[1] ? span_find(text, closer) : 0;
    return end + span_index(span_skip(text, end), '>') + 1;
}

/* Takes whole blanks from `text` until no more than `left` bytes are left, or a letter or open
 * markup comes. */
static Span skip_blanks(Span text, size_t left, bool is_html)
{
    while (text.size > left) {
        size_t size = size_of_blank(text, is_html);
        if (size == 0 || size > text.size)
            break;
        text = span_skip(text, size);
    }
    return text;
}

static char *put(char *out, Span text)
{
    return (char *)memmove(out, text.bytes, text.size) + text.size;
}

static char *put_run(char *out, Span run, bool is_html)
{
    size_t head = is_html ? RUN_HEAD : PLAIN_RUN_END;
    size_t tail = is_html ? RUN_TAIL : PLAIN_RUN_END;
    if (run.size <= head + tail)
        return put(out, run);
    Span kept = span_first(run, 0);
    for (size_t size;
         kept.size + (size = size_of_blank(span_skip(run, kept.size), is_html)) <= head;)
        kept.size += size;
    Span last = skip_blanks(span_skip(run, kept.size), tail, is_html);
    return put(put(out, kept), last);
}

/* Keeps how the markup was opened, and its last bytes, in which its closer may have begun. */
static char *put_open_markup(char *out, Span markup)
{
    if (markup.size <= RUN_TAIL)
        return put(out, markup);
    size_t opener = MAX(strlen(enclosures[enclosure_of(markup)].opener), strlen("<a"));
    out = put(out, span_first(markup, opener));
    *out++ = ' ';
    if (opener > strlen("<!--"))
        *out++ = '>';
    return put(out, span_skip(markup, markup.size - CLOSER_BYTES));
}

Squeezed blanks_squeeze(char *bytes, size_t size, bool is_html)
{
    Span rest = {bytes, size};
    char *out = bytes;
    const char *run_start = bytes;
    while (rest.size > 0) {
        size_t letters = 0;
        while (letters < rest.size && size_of_blank(span_skip(rest, letters), is_html) == 0)
            letters++;
        run_start = out = put(out, span_first(rest, letters));
        Span run = span_skip(rest, letters);
        rest = skip_blanks(run, 0, is_html);
        out = put_run(out, span_between(run.bytes, rest.bytes), is_html);
        if (is_html && starts_markup(rest)) {
            out = put_open_markup(out, rest);
            break;
        }
    }
    return (Squeezed){(size_t)(out - bytes), (size_t)(out - run_start)};
}
