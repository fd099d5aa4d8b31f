#include "text/words.h"

#include "text/limits.h"
#include "text/unicode_words.h"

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

/* Reads the ASCII letters and digits at `at` into `word`, and returns where they end. */
static const char *read_ascii(const char *at, const char *end, char *buffer, Word *word)
{
    size_t size = 0;
    unsigned capitals = 0;
    for (; at < end && g_ascii_isalnum(*at); at++) {
        capitals += g_ascii_isupper(*at);
        buffer[size++ % LIMIT_WORD_BYTES] = (char)(*at | 0x20); /* digits have that bit */
    }
    *word = (Word){{buffer, size}, WORD_LETTERS, capitals};
    return at;
}

Oddities words_find(Span text, WordHandler *handler, void *context)
{
    g_autoptr(UnicodeWords) unicode = NULL;
    Oddities oddities = 0;
    char buffer[LIMIT_WORD_BYTES];
    const char *end = span_end(text);
    for (const char *at = text.bytes; at < end;) {
        if (g_ascii_isspace(*at)) {
            at++;
            continue;
        }
        const char *start = at;
        Word word;
        at = read_ascii(at, end, buffer, &word);
        if (at < end && needs_unicode(*at)) {
            unicode = unicode ? unicode : unicode_words_new(text, handler, context);
            at = unicode_words_read(unicode, span_between(start, end_of_run(at, end)), &oddities);
        } else if (at == start) {
            handler(context, &(Word){{at++, 1}, WORD_SYMBOL, 0});
        } else if (word.text.size <= LIMIT_WORD_BYTES) {
            handler(context, &word);
        } else {
            oddities |= ODD_WORD_SIZE;
        }
    }
    return oddities;
}
