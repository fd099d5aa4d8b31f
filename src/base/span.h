/* A stretch of someone else's bytes. It can hold NULs and has no terminator. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct Span {
    const char *bytes;
    size_t size;
} Span;

/* A string literal, for tables. */
// clang-format off
#define SPAN(literal) {literal, sizeof(literal) - 1}
// clang-format on

/* g_ascii_tolower is a call into the library, which is too slow for every byte of mail. */
static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* The byte that two hex digits stand for. */
static inline char ascii_hex_byte(const char *digits)
{
    int high = (digits[0] & 0xf) + (digits[0] > '9' ? 9 : 0);
    int low = (digits[1] & 0xf) + (digits[1] > '9' ? 9 : 0);
    return (char)(high << 4 | low);
}

static inline Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

static inline Span span_of_string(const GString *string)
{
    return (Span){string->str, string->len};
}

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

static inline const char *span_end(Span span)
{
    return span.bytes + span.size;
}

static inline Span span_first(Span span, size_t count)
{
    return (Span){span.bytes, MIN(count, span.size)};
}

static inline Span span_skip(Span span, size_t count)
{
    return span_between(span.bytes + MIN(count, span.size), span_end(span));
}

/* The offset of the first `c`, or the size if there is none. */
static inline size_t span_index(Span span, char c)
{
    const char *found = span.size > 0 ? memchr(span.bytes, c, span.size) : NULL;
    return found ? (size_t)(found - span.bytes) : span.size;
}

/* Returns what comes before `separator`, and leaves in `rest` what follows it. */
static inline Span span_cut(Span *rest, char separator)
{
    Span first = span_first(*rest, span_index(*rest, separator));
    *rest = span_skip(*rest, first.size + 1);
    return first;
}

static inline Span span_trim_start(Span span)
{
    while (span.size > 0 && g_ascii_isspace(span.bytes[0]))
        span = span_skip(span, 1);
    return span;
}

static inline Span span_trim_end(Span span)
{
    while (span.size > 0 && g_ascii_isspace(span.bytes[span.size - 1]))
        span.size--;
    return span;
}

static inline Span span_trim(Span span)
{
    return span_trim_end(span_trim_start(span));
}

/* The comparisons ignore the letter case of `span`; the other text is in lower case. */
static inline bool span_starts(Span span, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (i == span.size || ascii_lower(span.bytes[i]) != prefix[i])
            return false;
    return true;
}

static inline bool span_is(Span span, const char *text)
{
    return span_starts(span, text) && span.size == strlen(text);
}

static inline bool span_ends(Span span, const char *suffix)
{
    size_t size = strlen(suffix);
    return span.size >= size && span_starts(span_skip(span, span.size - size), suffix);
}

/* The offset of the first `text`, in its own letter case, or the size if there is none. The search
 * goes by the byte at `rare`, which beats memmem if that is seldom met. */
static inline size_t span_find_exact(Span span, const char *text, size_t rare)
{
    size_t size = strlen(text);
    for (size_t offset = 0; offset + size <= span.size; offset++) {
        offset += span_index(span_skip(span, offset + rare), text[rare]);
        if (offset + size <= span.size && memcmp(span.bytes + offset, text, size) == 0)
            return offset;
    }
    return span.size;
}

/* The offset of the first `text`, or the size if there is none. */
static inline size_t span_find(Span span, const char *text)
{
    size_t offset = 0;
    while (offset < span.size && ((span.bytes[offset] | 0x20) != (text[0] | 0x20) ||
                                  !span_starts(span_skip(span, offset), text)))
        offset++;
    return offset;
}

static inline bool span_has(Span span, const char *text)
{
    return span_find(span, text) < span.size;
}

/* The lists end with NULL. */
static inline bool span_is_any(Span span, const char *const *list)
{
    while (*list && !span_is(span, *list))
        list++;
    return *list != NULL;
}

static inline bool span_starts_any(Span span, const char *const *list)
{
    while (*list && !span_starts(span, *list))
        list++;
    return *list != NULL;
}

/* Writes as much as fits into `buffer`, in lower case and terminated, and returns that. */
static inline Span span_lower(Span span, char *buffer, size_t capacity)
{
    size_t size = MIN(span.size, capacity - 1);
    for (size_t i = 0; i < size; i++)
        buffer[i] = ascii_lower(span.bytes[i]);
    buffer[size] = '\0';
    return (Span){buffer, size};
}

/* `span` must not lie in `string`. GLib's own append costs more than the copy of a short text. */
static inline void span_append(GString *string, Span span)
{
    size_t size = string->len;
    if (size + span.size >= string->allocated_len)
        g_string_set_size(string, size + span.size);
    if (span.size > 0)
        memcpy(string->str + size, span.bytes, span.size);
    string->len = size + span.size;
    string->str[string->len] = '\0';
}

/* Appends `span` with each "%" and two hex digits turned into that byte. Any other "%" stays. */
static inline void span_append_unescaped(GString *string, Span span)
{
    size_t size = string->len;
    g_string_set_size(string, size + span.size);
    for (const char *at = span.bytes; at < span_end(span); at++) {
        char c = *at;
        if (c == '%' && span_end(span) - at > 2 && g_ascii_isxdigit(at[1]) &&
            g_ascii_isxdigit(at[2])) {
            c = ascii_hex_byte(at + 1);
            at += 2;
        }
        string->str[size++] = c;
    }
    g_string_truncate(string, size);
}
