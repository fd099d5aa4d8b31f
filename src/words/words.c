#include "words/words.h"

#include "mime/limits.h"
#include "words/unicode_words.h"

/* Control characters are invisible, and so need the same care as the rest of Unicode. */
static bool needs_unicode(char c)
{
    return (guchar)c >= 0x7f || ((guchar)c < ' ' && !g_ascii_isspace(c));
}

static const char *end_of_run(const char *at, const char *end)
{
    while (at < end && (g_ascii_isalnum(*at) || needs_unicode(*at)))
        at++;
    return at;
}

/* Folds the ASCII letters and digits at `at` into `buffer`, and returns where they end. */
static const char *read_ascii(const char *at, const char *end, char *buffer)
{
    for (size_t size = 0; at < end && g_ascii_isalnum(*at); at++)
        buffer[size++ % LIMIT_WORD_BYTES] = (char)(*at | 0x20); /* digits have that bit */
    return at;
}

Oddities words_find(Span text, WordHandler *handler, void *context)
{
    g_autoptr(UnicodeWords) unicode = NULL;
    Oddities oddities = 0;
    char buffer[LIMIT_WORD_BYTES];
    const char *end = span_end(text);
    bool after_space = true;
    for (const char *at = text.bytes; at < end;) {
        if (g_ascii_isspace(*at)) {
            after_space = true;
            at++;
            continue;
        }
        Span written = span_between(at, read_ascii(at, end, buffer));
        at = span_end(written);
        if (at < end && needs_unicode(*at)) {
            unicode = unicode ? unicode : unicode_words_new(text, handler, context);
            Span run = span_between(written.bytes, end_of_run(at, end));
            at = unicode_words_read(unicode, run, &after_space);
            continue;
        }
        if (written.size == 0) {
            Span symbol = {at++, 1};
            handler(context, &(Word){symbol, symbol, WORD_SYMBOL, after_space});
        } else if (written.size <= LIMIT_WORD_BYTES) {
            handler(context, &(Word){{buffer, written.size}, written, WORD_LETTERS, after_space});
        } else {
            oddities |= ODD_WORD_SIZE;
        }
        after_space = false;
    }
    return oddities | (unicode ? unicode_words_oddities(unicode) : 0);
}
