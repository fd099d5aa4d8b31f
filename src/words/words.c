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

#define EACH_BYTE G_GUINT64_CONSTANT(0x0101010101010101)
#define HIGH_BITS (EACH_BYTE * 0x80)

/* Eight bytes of text, the first lowest, are looked at together: a loop over a word's letters would
 * end at a point that the processor cannot foresee. Zeros follow the end. */
static inline guint64 load_eight(const char *at, const char *end)
{
    guint64 eight = 0;
    if (G_LIKELY(end - at >= 8))
        memcpy(&eight, at, 8);
    else
        memcpy(&eight, at, (size_t)(end - at));
    return GUINT64_FROM_LE(eight);
}

/* The high bit of each byte that lies in a range of ASCII. */
static inline guint64 mark_range(guint64 eight, unsigned first, unsigned last)
{
    guint64 low = eight & ~HIGH_BITS;
    return (low + EACH_BYTE * (0x80 - first)) & ~(low + EACH_BYTE * (0x7f - last)) & ~eight &
           HIGH_BITS;
}

static inline unsigned count_marked(guint64 marks)
{
    return (unsigned)((marks >> 7) * EACH_BYTE >> 56);
}

/* Reads the ASCII letters and digits at `at`. `buffer` gets them folded, if they fit. */
static inline Word read_ascii(const char *at, const char *end, char *buffer, unsigned blanks)
{
    Word word = {.kind = WORD_LETTERS, .blanks = blanks};
    size_t size = 0;
    for (guint64 others = 0; others == 0;) {
        guint64 eight = load_eight(at + size, end);
        guint64 folded = eight | EACH_BYTE * 0x20; /* digits have that bit */
        guint64 digits = mark_range(eight, '0', '9');
        others = ~(digits | mark_range(folded, 'a', 'z')) & HIGH_BITS;
        guint64 inside = (others - 1) & ~others & HIGH_BITS;
        word.digits += count_marked(digits & inside);
        word.capitals += count_marked(~eight << 2 & inside);
        folded = GUINT64_TO_LE(folded);
        memcpy(buffer + MIN(size, LIMIT_WORD_BYTES), &folded, 8);
        size += count_marked(inside);
    }
    word.text = (Span){buffer, size};
    word.written = (Span){at, size};
    word.characters = (unsigned)size;
    return word;
}

/* After a line end. The text of HTML is mostly such runs of spaces. */
static inline size_t skip_indentation(const char *at, const char *end, unsigned *blanks)
{
    size_t size = 0;
    for (guint64 others = 0; others == 0;) {
        others = load_eight(at + size, end) ^ EACH_BYTE * ' ';
        size += others == 0 ? 8 : (size_t)__builtin_ctzll(others) / 8;
    }
    *blanks += LINE_END_WIDTH + (unsigned)size;
    return size;
}

/* Returns where the white space at `at` ends, and adds its width to `blanks`. */
static inline const char *skip_blanks(const char *at, const char *end, unsigned *blanks)
{
    for (; at < end && (guchar)*at <= ' '; at++) {
        if (*at == ' ' || *at == '\t' || *at == '\f')
            *blanks += 1;
        else if (*at == '\n')
            at += skip_indentation(at + 1, end, blanks);
        else if (*at == '\r')
            *blanks += at + 1 == end || at[1] != '\n';
        else
            break;
    }
    return at;
}

Oddities words_find(Span text, WordHandler *handler, void *context)
{
    g_autoptr(UnicodeWords) unicode = NULL;
    Oddities oddities = 0;
    char buffer[LIMIT_WORD_BYTES + sizeof(guint64)];
    const char *end = span_end(text);
    unsigned blanks = 1;
    for (const char *at = text.bytes; (at = skip_blanks(at, end, &blanks)) < end;) {
        if (g_ascii_ispunct(*at)) {
            Span symbol = {at++, 1};
            handler(context, &(Word){symbol, symbol, WORD_SYMBOL, .blanks = blanks});
            blanks = 0;
            continue;
        }
        Word word = read_ascii(at, end, buffer, blanks);
        at = span_end(word.written);
        if (at < end && needs_unicode(*at)) {
            unicode = unicode ? unicode : unicode_words_new(text, handler, context);
            unsigned after = blanks; /* so that `blanks` can stay in a register */
            at = unicode_words_read(unicode, span_between(word.written.bytes, end_of_run(at, end)),
                                    &after);
            blanks = after;
            continue;
        }
        if (word.text.size <= LIMIT_WORD_BYTES)
            handler(context, &word);
        else
            oddities |= ODD_WORD_SIZE;
        blanks = 0;
    }
    return oddities | (unicode ? unicode_words_oddities(unicode) : 0);
}
