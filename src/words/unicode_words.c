#include "words/unicode_words.h"

#include "mime/limits.h"
#include "words/decorations.h"
#include "words/lookalikes.h"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>

#define RIGHT_TO_LEFT_OVERRIDE "\xe2\x80\xae" /* NOLINT(misc-misleading-bidirectional) */
#define POP_DIRECTION "\xe2\x80\xac"

enum {
    HAIR_SPACE = 0x200a,
    THAI_NIKHAHIT = 0xe4d,
    THAI_SARA_AA = 0xe32,
    THAI_SARA_AM = 0xe33,
    DICTIONARY_STRETCH = 1024,
};

typedef enum Class { SPACE, SYMBOL, MARK, LETTER, IDEOGRAPH, UNSPACED } Class;

typedef struct Units {
    UChar *at;
    int32_t size;
    int32_t capacity;
} Units;

struct UnicodeWords {
    WordHandler *handler;
    void *context;
    Span text;
    Lookalikes lookalikes;
    Oddities oddities;
    Units seen;
    Units normal;
    Units folded; /* one word */
    unsigned blanks;
    UBreakIterator *dictionary; /* opened when first needed */
};

UnicodeWords *unicode_words_new(Span text, WordHandler *handler, void *context)
{
    UnicodeWords *words = g_new(UnicodeWords, 1);
    *words = (UnicodeWords){handler, context, text, .lookalikes = {.text = text}};
    return words;
}

void unicode_words_free(UnicodeWords *words)
{
    if (words->dictionary)
        ubrk_close(words->dictionary);
    g_free(words->seen.at);
    g_free(words->normal.at);
    g_free(words->folded.at);
    g_free(words);
}

static void reserve(Units *units, int32_t capacity)
{
    if (capacity <= units->capacity)
        return;
    units->capacity = MAX(capacity, 256);
    units->at = g_renew(UChar, units->at, (size_t)units->capacity);
}

static UChar32 next_character(const Units *units, int32_t *offset)
{
    UChar32 c;
    U16_NEXT(units->at, *offset, units->size, c);
    return c;
}

static bool is_common_ideograph(UChar32 c)
{
    return c >= 0x4e00 && c <= 0x9fff;
}

static bool is_invisible(UChar32 c)
{
    return c == HAIR_SPACE || (u_charType(c) == U_CONTROL_CHAR && !u_isUWhiteSpace(c)) ||
           u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
}

/* Half-width voicing marks count, because normalising turns them into combining ones. */
static bool is_mark(UChar32 c)
{
    return (U_GET_GC_MASK(c) & U_GC_M_MASK) || c == 0xff9e || c == 0xff9f;
}

static bool needs_no_joiner(UChar32 c)
{
    return (c < END_OF_ALPHABETS && u_isalnum(c)) || is_common_ideograph(c);
}

/* Decodes `run` without what cannot be seen. Long runs of marks would stall the normaliser. */
static void keep_visible(UnicodeWords *words, Span run)
{
    Units *seen = &words->seen;
    reserve(seen, (int32_t)run.size);
    seen->size = 0;
    UChar32 previous = ' ';
    int marks = 0;
    bool skipped = false;
    FlagRun flags = {run.bytes, false};
    for (const char *at = run.bytes; at < span_end(run); at = g_utf8_next_char(at)) {
        UChar32 c = (UChar32)g_utf8_get_char(at);
        bool ordinary = is_common_ideograph(c) || (c >= ' ' && c < 0x7f);
        if (!ordinary && is_invisible(c)) {
            skipped = true;
            continue;
        }
        marks = !ordinary && is_mark(c) ? marks + 1 : 0;
        if (marks > LIMIT_COMBINING_MARKS) {
            words->oddities |= ODD_COMBINING_MARKS;
            continue;
        }
        if (skipped && needs_no_joiner(previous) && needs_no_joiner(c))
            words->oddities |= ODD_INVISIBLE;
        UChar32 letter =
            ordinary ? 0 : decorations_plain_letter(&flags, c, span_between(at, span_end(run)));
        if (letter) {
            words->oddities |= ODD_STYLED_LETTERS;
            c = letter;
        }
        if (c == 0x2122) /* "Brand™" is not "brandtm" */
            c = 0xae;
        U16_APPEND_UNSAFE(seen->at, seen->size, c);
        previous = c;
        skipped = false;
    }
}

static void normalise(const Units *from, bool fold, Units *to)
{
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *normaliser =
        fold ? unorm2_getNFKCCasefoldInstance(&status) : unorm2_getNFKCInstance(&status);
    int32_t size = from->size * 2 + 1;
    do {
        reserve(to, size);
        status = U_ZERO_ERROR;
        size = unorm2_normalize(normaliser, from->at, from->size, to->at, to->capacity, &status);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    to->size = U_SUCCESS(status) ? size : 0;
}

/* Drops the marks that only decorate. Rejoins the Thai vowel that NFKC splits, since the dictionary
 * knows it only whole. */
static Oddities tidy(Units *units)
{
    Oddities oddities = 0;
    int32_t size = 0;
    UChar32 previous = ' ';
    for (int32_t offset = 0; offset < units->size;) {
        UChar32 c = next_character(units, &offset);
        if (previous == THAI_NIKHAHIT && c == THAI_SARA_AA) {
            units->at[size - 1] = THAI_SARA_AM;
        } else if (decorations_is_stray_mark(previous, c)) {
            oddities |= u_isalpha(previous) ? ODD_STYLED_LETTERS : 0;
            continue;
        } else {
            U16_APPEND_UNSAFE(units->at, size, c);
        }
        previous = c;
    }
    units->size = size;
    return oddities;
}

static void drop_marks_on_alphabets(Units *units)
{
    int32_t size = 0;
    UChar32 base = ' ';
    for (int32_t offset = 0; offset < units->size;) {
        UChar32 c = next_character(units, &offset);
        base = is_mark(c) ? base : c;
        if (base == c || !decorations_is_alphabetic(base))
            U16_APPEND_UNSAFE(units->at, size, c);
    }
    units->size = size;
}

static Class classify(UChar32 c)
{
    if (is_common_ideograph(c))
        return IDEOGRAPH;
    uint32_t category = U_GET_GC_MASK(c);
    if (category & U_GC_M_MASK)
        return MARK;
    if (!(category & (U_GC_L_MASK | U_GC_N_MASK)))
        return category & (U_GC_P_MASK | U_GC_S_MASK) ? SYMBOL : SPACE;
    if (c < END_OF_ALPHABETS)
        return LETTER;
    if (uscript_hasScript(c, USCRIPT_HAN) || uscript_hasScript(c, USCRIPT_HIRAGANA) ||
        uscript_hasScript(c, USCRIPT_KATAKANA) || uscript_hasScript(c, USCRIPT_HANGUL))
        return IDEOGRAPH;
    return u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT ? UNSPACED : LETTER;
}

/* Empty if it does not fit LIMIT_WORD_BYTES. */
static Span encode(const Units *units, char *buffer)
{
    int32_t size = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strToUTF8(buffer, LIMIT_WORD_BYTES, &size, units->at, units->size, &status);
    return (Span){buffer, U_SUCCESS(status) ? (size_t)size : 0};
}

static void count_characters(Word *word)
{
    const char *end = span_end(word->written);
    for (const char *at = word->written.bytes; at < end; at = g_utf8_next_char(at)) {
        word->characters++;
        word->digits += g_ascii_isdigit(*at);
        word->capitals += g_unichar_isupper(g_utf8_get_char(at)) != FALSE;
    }
}

static void hand_over(UnicodeWords *words, WordKind kind, int32_t start, int32_t end)
{
    char buffers[2][LIMIT_WORD_BYTES];
    Units units = {.at = words->normal.at + start, .size = end - start};
    Span written = encode(&units, buffers[0]);
    Word word = {written, written, kind, .blanks = words->blanks};
    if (kind == WORD_LETTERS && written.size > 0) {
        count_characters(&word);
        normalise(&units, true, &words->folded);
        tidy(&words->folded);
        word.text = encode(&words->folded, buffers[1]);
    }
    if (word.text.size > 0)
        words->handler(words->context, &word);
    else
        words->oddities |= ODD_WORD_SIZE;
    words->blanks = 0;
}

/* Thai, Lao, Khmer and Burmese have no spaces between words. */
static void split_by_dictionary(UnicodeWords *words, int32_t start, int32_t end)
{
    UErrorCode status = U_ZERO_ERROR;
    if (!words->dictionary)
        words->dictionary = ubrk_open(UBRK_WORD, "", NULL, 0, &status);
    if (U_FAILURE(status))
        return;
    ubrk_setText(words->dictionary, words->normal.at + start, end - start, &status);
    for (int32_t from = 0, to; (to = ubrk_next(words->dictionary)) != UBRK_DONE; from = to)
        hand_over(words, WORD_LETTERS, start + from, start + to);
}

static int32_t end_of_word(const Units *units, int32_t offset, Class class)
{
    int32_t limit = class == UNSPACED ? MIN(offset + DICTIONARY_STRETCH, units->size) : units->size;
    while (offset < limit) {
        int32_t after = offset;
        Class next = classify(next_character(units, &after));
        if (next != class && next != MARK)
            break;
        offset = after;
    }
    return offset;
}

static void split(UnicodeWords *words)
{
    for (int32_t end = 0; end < words->normal.size;) {
        int32_t start = end;
        Class class = classify(next_character(&words->normal, &end));
        if (class == LETTER || class == UNSPACED)
            end = end_of_word(&words->normal, end, class);
        words->blanks += class == SPACE ? OTHER_SPACE_WIDTH : 0;
        if (class == LETTER)
            hand_over(words, WORD_LETTERS, start, end);
        else if (class == UNSPACED)
            split_by_dictionary(words, start, end);
        else if (class == IDEOGRAPH || class == SYMBOL)
            hand_over(words, class == SYMBOL ? WORD_SYMBOL : WORD_IDEOGRAPH, start, end);
    }
}

static Oddities make_normal(UnicodeWords *words)
{
    bool replaced = lookalikes_replace(&words->lookalikes, words->seen.at, words->seen.size);
    normalise(&words->seen, false, &words->normal);
    return tidy(&words->normal) | (replaced ? ODD_LOOKALIKE : 0);
}

static void read_run(UnicodeWords *words, Span run)
{
    if (run.size == 0)
        return;
    keep_visible(words, run);
    Oddities oddities = make_normal(words);
    if (oddities & ODD_STYLED_LETTERS) { /* then a mark that makes a letter does so by chance */
        drop_marks_on_alphabets(&words->seen);
        oddities |= make_normal(words);
    }
    words->oddities |= oddities;
    split(words);
}

/* Reads `run` with its overridden stretch, which starts at `offset`, turned round. The stretch can
 * reach past the run, to the end of the line. Returns where reading goes on. */
static const char *read_reversed(UnicodeWords *words, Span run, size_t offset)
{
    Span rest = span_between(run.bytes + offset, span_end(words->text));
    size_t size = 0;
    while (size < rest.size && rest.bytes[size] != '\n' &&
           !span_starts(span_skip(rest, size), POP_DIRECTION))
        size++;
    g_autoptr(GString) shown = g_string_new_len(run.bytes, (gssize)offset);
    for (const char *end = rest.bytes + size; end > rest.bytes;) {
        const char *start = g_utf8_prev_char(end);
        span_append(shown, span_between(start, end));
        end = start;
    }
    const char *after = rest.bytes + size;
    if (after < span_end(words->text) && *after != '\n') {
        after += strlen(POP_DIRECTION);
        while (after < span_end(words->text) && g_ascii_isalnum(*after))
            g_string_append_c(shown, *after++);
    }
    read_run(words, span_of_string(shown));
    words->oddities |= ODD_REVERSED;
    return after;
}

const char *unicode_words_read(UnicodeWords *words, Span run, unsigned *blanks)
{
    words->blanks = *blanks;
    const char *after = run.bytes;
    while (after < span_end(run)) {
        Span rest = span_between(after, span_end(run));
        size_t override = span_find(rest, RIGHT_TO_LEFT_OVERRIDE);
        if (override < rest.size) {
            after = read_reversed(words, rest, override);
        } else {
            read_run(words, rest);
            after = span_end(run);
        }
    }
    *blanks = words->blanks;
    return after;
}

Oddities unicode_words_oddities(const UnicodeWords *words)
{
    return words->oddities;
}
