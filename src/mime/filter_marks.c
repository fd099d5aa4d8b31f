#include "mime/filter_marks.h"

#include "base/header.h"
#include "mime/splitter.h"

enum {
    TAG_BYTES_MAX = 48,
    /* Most messages need only their header read, so the splitter gets this much at a time. */
    SLICE_BYTES = 1024,
};

static const char *const tag_words[] = {"spam", "junk", "phishing", "bulk", "spamverdacht", NULL};
static const char *const tag_qualifiers[] = {
    "possible", "possibly", "probable", "probably", "suspected", "likely",   "maybe", "potential",
    "high",     "medium",   "low",      "score",    "mail",      "verdacht", NULL};

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

/* Whether `text` is a word for spam, with at most some qualifiers, a score and punctuation. */
static bool is_tag_text(Span text)
{
    bool has_word = false;
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && g_ascii_isalpha(text.bytes[end]))
            end++;
        Span word = span_between(text.bytes + start, text.bytes + end);
        if (span_is_any(word, tag_words))
            has_word = true;
        else if ((word.size > 0 && !span_is_any(word, tag_qualifiers)) ||
                 (end < text.size && (guchar)text.bytes[end] > 0x7f))
            return false;
    }
    return has_word;
}

/* The size of the tag that `subject` starts with, or 0. A tag stands between brackets or runs of
 * one sign, or else before a colon. */
static size_t measure_tag(Span subject)
{
    static const char openers[] = "[{(<*+#=!";
    static const char closers[] = "]})>*+#=!";
    Span head = span_first(subject, TAG_BYTES_MAX);
    char closer = ':';
    size_t start = 0;
    if (head.size > 0 && is_one_of(head.bytes[0], openers)) {
        closer = closers[strchr(openers, head.bytes[0]) - openers];
        while (start < head.size && head.bytes[start] == head.bytes[0])
            start++;
    }
    size_t end = start + span_index(span_skip(head, start), closer);
    if (end == head.size || !is_tag_text(span_between(head.bytes + start, head.bytes + end)))
        return 0;
    while (end < subject.size && is_one_of(subject.bytes[end], (char[]){closer, ':', '\0'}))
        end++;
    return end;
}

Span filter_marks_strip_subject(Span subject)
{
    for (size_t size; (size = measure_tag(subject)) > 0;)
        subject = span_trim_start(span_skip(subject, size));
    return subject;
}

bool filter_marks_say_spam(Span name, Span value)
{
    static const char *const names[] = {"x-spam-flag",     "x-spam-status",  "x-spam", "x-bogosity",
                                        "x-rspamd-action", "x-dspam-result", NULL};
    static const char *const starts[] = {"yes", "true", "spam", "add header", "rewrite subject",
                                         NULL};
    return span_is_any(name, names) && span_starts_any(value, starts);
}

struct FilterMarks {
    void (*original)(void *context, const char *bytes, size_t size);
    void *context;
    Splitter *splitter;
    char *verdict;
    bool has_spam_field; /* SpamAssassin always adds some X-Spam-* */
    bool is_original;    /* the current part is */
    bool is_done;
};

static void take_field(void *context, FieldPlace place, Span name, Span value)
{
    FilterMarks *marks = context;
    if (place == FIELD_OF_PART && span_is(name, "content-type"))
        marks->is_original = span_has(value, "x-spam-type=original");
    if (place != FIELD_OF_MESSAGE)
        return;
    marks->has_spam_field |= span_starts(name, "x-spam-");
    if (!marks->verdict && header_index(name.bytes, name.size) == HEADER_VERDICT)
        marks->verdict = g_strndup(value.bytes, span_index(value, ';'));
}

static PartUse begin_part(void *context, const Content *content G_GNUC_UNUSED,
                          Alternative alternative G_GNUC_UNUSED)
{
    FilterMarks *marks = context;
    marks->is_done |= marks->verdict || !marks->has_spam_field;
    return marks->is_original && !marks->is_done ? PART_DECODE : PART_SKIP;
}

static void take_body(void *context, Span decoded)
{
    FilterMarks *marks = context;
    if (marks->is_original && !marks->is_done && decoded.size > 0)
        marks->original(marks->context, decoded.bytes, decoded.size);
}

static void end_part(void *context, bool was_preamble G_GNUC_UNUSED)
{
    FilterMarks *marks = context;
    marks->is_done |= marks->is_original;
}

FilterMarks *filter_marks_new(void (*original)(void *context, const char *bytes, size_t size),
                              void *context)
{
    static const SplitterVisitor visitor = {take_field, begin_part, take_body, end_part};
    FilterMarks *marks = g_new(FilterMarks, 1);
    *marks = (FilterMarks){original, context, .splitter = splitter_new(&visitor, marks)};
    return marks;
}

void filter_marks_free(FilterMarks *marks)
{
    splitter_free(marks->splitter);
    g_free(marks->verdict);
    g_free(marks);
}

void filter_marks_feed(FilterMarks *marks, const char *bytes, size_t size)
{
    for (Span rest = {bytes, size}; rest.size > 0 && !marks->is_done;
         rest = span_skip(rest, SLICE_BYTES))
        splitter_feed(marks->splitter, span_first(rest, SLICE_BYTES));
}

const char *filter_marks_finish(FilterMarks *marks)
{
    splitter_finish(marks->splitter);
    return marks->verdict;
}
