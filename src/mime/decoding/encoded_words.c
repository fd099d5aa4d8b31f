/* GMime's decoder stops at the padding between two base64 words, is quadratic in unterminated
 * words, and knows nothing of the labels in charset.c. */
#include "mime/decoding/encoded_words.h"

#include "mime/decoding/charset.h"
#include "mime/decoding/transfer_encoding.h"

typedef struct EncodedWord {
    char charset[LIMIT_LABEL_BYTES];
    Encoding encoding;
    Span text;
} EncodedWord;

/* Neighbours in one charset are converted together: a character may be split between them. */
typedef struct Run {
    char charset[LIMIT_LABEL_BYTES];
    GString *bytes;
    bool convert;
} Run;

static void append_text(GString *out, const char *charset, Span bytes)
{
    if (bytes.size == 0)
        return;
    g_autoptr(GString) buffer = g_string_new(NULL);
    span_append(out, charset_decode(charset, bytes, buffer));
}

static void append_raw(GString *out, const char *charset, Span bytes)
{
    if (!charset || g_utf8_validate_len(bytes.bytes, bytes.size, NULL))
        span_append(out, bytes);
    else
        append_text(out, charset_is_wide(charset, span_of("")) ? "" : charset, bytes);
}

static void end_run(Run *run, GString *out)
{
    if (run->convert)
        append_text(out, run->charset, span_of_string(run->bytes));
    else
        span_append(out, span_of_string(run->bytes));
    g_string_truncate(run->bytes, 0);
}

/* Takes "=?charset?encoding?text?=" off the start of `rest`. The end may be missing. */
static bool take_word(Span *rest, EncodedWord *word)
{
    Span after = span_skip(*rest, 2);
    Span charset = span_cut(&after, '?');
    if (span_starts(after, "b?"))
        word->encoding = ENCODING_BASE64;
    else if (span_starts(after, "q?"))
        word->encoding = ENCODING_QUOTED_PRINTABLE;
    else
        return false;
    span_lower(span_cut(&charset, '*'), word->charset, sizeof word->charset);
    after = span_skip(after, 2);
    word->text = span_first(after, span_find(after, "?="));
    *rest = span_skip(after, word->text.size + 2);
    return true;
}

static void extend_run(Run *run, const EncodedWord *word)
{
    g_autofree char *text = g_strndup(word->text.bytes, word->text.size);
    if (word->encoding == ENCODING_QUOTED_PRINTABLE)
        g_strdelimit(text, "_", ' ');
    size_t size = run->bytes->len;
    g_string_set_size(run->bytes, size + word->text.size + TRANSFER_SLACK);
    Transfer transfer = {.encoding = word->encoding};
    size += transfer_decode(&transfer, &(Line){.text = span_of(text)}, run->bytes->str + size);
    size += transfer_finish(&transfer, run->bytes->str + size);
    g_string_truncate(run->bytes, size);
    memcpy(run->charset, word->charset, sizeof run->charset);
}

void encoded_words_decode(Span value, const char *charset, GString *out)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    Run run = {.bytes = bytes, .convert = charset != NULL};
    Span raw = span_first(value, 0);
    while (value.size > 0) {
        value = span_skip(value, span_find(value, "=?"));
        raw = span_between(raw.bytes, value.bytes);
        EncodedWord word = {0};
        if (!take_word(&value, &word)) {
            value = span_skip(value, 2);
            raw = span_between(raw.bytes, value.bytes);
            continue;
        }
        bool adjacent = span_trim(raw).size == 0;
        if (!adjacent || strcmp(word.charset, run.charset) != 0)
            end_run(&run, out);
        if (!adjacent)
            append_raw(out, charset, raw);
        extend_run(&run, &word);
        raw = span_first(value, 0);
    }
    end_run(&run, out);
    append_raw(out, charset, raw);
}
