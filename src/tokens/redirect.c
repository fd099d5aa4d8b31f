#include "tokens/redirect.h"

#include "mime/limits.h"

typedef struct Search {
    RedirectHandler *handler;
    void *context;
} Search;

static bool is_in_authority(char c)
{
    return g_ascii_isalnum(c) || (guchar)c >= 0x80 || c == '.' || c == '-' || c == '@' || c == ':';
}

static size_t measure_authority(Span text)
{
    size_t size = 0;
    while (size < text.size && is_in_authority(text.bytes[size]))
        size++;
    return size;
}

/* Hands over the host that `text` starts with, after any slashes, and returns what follows. */
static Span take_target(const Search *search, Span text)
{
    while (span_starts(text, "/") || span_starts(text, "\\"))
        text = span_skip(text, 1);
    size_t size = measure_authority(text);
    if (span_index(span_first(text, size), '.') < size)
        search->handler(search->context, span_first(text, size));
    return span_skip(text, size);
}

static bool ends_with_scheme(Span text)
{
    return span_ends(text, "https") || span_ends(text, "http");
}

/* As in "example.org/", but not "v1.2/". */
static bool starts_with_host_and_path(Span value)
{
    Span host = span_first(value, measure_authority(value));
    return span_starts(span_skip(value, host.size), "/") && span_index(host, '.') + 2 < host.size &&
           g_ascii_isalnum(host.bytes[0]) && g_ascii_isalpha(host.bytes[host.size - 1]);
}

/* A host without a scheme or a path could as well be a file or a person, so the name must say what
 * it is. */
static bool is_target_parameter(Span before, Span value)
{
    if (span_starts(value, "//") || span_starts(value, "www.") || starts_with_host_and_path(value))
        return true;
    bool is_named = span_ends(before, "url") || span_ends(before, "redirect") ||
                    span_ends(before, "redir") || span_ends(before, "target") ||
                    span_ends(before, "dest") || span_ends(before, "destination");
    return is_named && value.size > 0 && g_ascii_isalnum(value.bytes[0]) &&
           !span_starts(value, "http");
}

/* Proofpoint writes "-" for "%" and "_" for "/". */
static Span take_proofpoint_target(const Search *search, Span text)
{
    size_t size = measure_authority(text);
    g_autofree char *authority = g_strndup(text.bytes, size);
    search->handler(search->context, span_of(g_strdelimit(authority, "-", '%')));
    return span_skip(text, size);
}

/* Where a target starts, if `after` follows a mark of one; else NULL. The marks are a scheme,
 * a parameter, and the paths of AMP caches. */
static const char *find_start(Span before, char mark, Span after)
{
    if (mark == ':')
        return ends_with_scheme(before) ? after.bytes : NULL;
    if (mark == '=')
        return is_target_parameter(before, after) ? after.bytes : NULL;
    bool is_cache = span_is(before, "/amp") || span_is(before, "/c") || span_is(before, "/v");
    if (span_starts(after, "s/") && (is_cache || span_ends(before, "/amp")))
        return after.bytes + 2;
    return span_is(before, "/amp") ? after.bytes : NULL;
}

static void find_written(const Search *search, Span text)
{
    static const bool is_mark[UCHAR_MAX + 1] = {
        [':'] = true, ['='] = true, ['_'] = true, ['/'] = true};
    for (const char *at = text.bytes; at < span_end(text);) {
        char c = *at++;
        if (!is_mark[(guchar)c])
            continue;
        Span before = span_between(text.bytes, at - 1);
        Span after = span_between(at, span_end(text));
        const char *start = c == '_' ? NULL : find_start(before, c, after);
        if (start)
            at = take_target(search, span_between(start, span_end(text))).bytes;
        else if (c == '_' && span_starts(after, "_") &&
                 (span_ends(before, "http-3a") || span_ends(before, "https-3a")))
            at = take_proofpoint_target(search, span_skip(after, 1)).bytes;
    }
}

/* "http" has one of three spellings in base64, by its place in a group, and each has an "H".
 * Returns how far before the "H" at `offset` that group starts, or 0. */
static size_t distance_to_group(Span text, size_t offset)
{
    const char *at = text.bytes + offset;
    if (offset >= 1 && text.size - offset > 3 && memcmp(at - 1, "aHR0c", 5) == 0)
        return 1;
    return offset >= 5 && at[-1] == 'd' && (at[-2] == '0' || at[-2] == 'o') ? 5 : 0;
}

/* Appends what the base64 at the start of `text` stands for, and returns its size. */
static size_t decode_base64(Span text, GString *out)
{
    size_t size = 0;
    while (size < text.size && (g_ascii_isalnum(text.bytes[size]) ||
                                (text.bytes[size] && strchr("+/-_", text.bytes[size]))))
        size++;
    g_autoptr(GString) code = g_string_new_len(text.bytes, (gssize)size);
    g_strdelimit(g_strdelimit(code->str, "-", '+'), "_", '/');
    g_string_append_len(code, "===", (gssize)(-size % 4));
    size_t decoded_size = 0;
    if (size > 0)
        g_base64_decode_inplace(code->str, &decoded_size);
    span_append(out, (Span){code->str, decoded_size});
    g_string_append_c(out, ' ');
    return size;
}

static void decode_hidden(Span text, GString **out)
{
    for (size_t offset = 0; (offset += span_index(span_skip(text, offset), 'H')) < text.size;) {
        size_t distance = distance_to_group(text, offset);
        size_t size = 0;
        if (distance > 0) {
            *out = *out ? *out : g_string_new(NULL);
            size = decode_base64(span_skip(text, offset - distance), *out);
        }
        offset = MAX(offset + 1, offset - distance + size);
    }
}

/* Makes `text` the content of `*kept`, and frees the one before. */
static Span replace(GString **kept, GString *text)
{
    if (*kept)
        g_string_free(*kept, TRUE);
    *kept = text;
    return span_of_string(text);
}

static Span unescape(Span text, GString **kept)
{
    for (int i = 0; i < LIMIT_LINK_LAYERS && span_index(text, '%') < text.size; i++) {
        GString *unescaped = g_string_sized_new(text.size);
        span_append_unescaped(unescaped, text);
        text = replace(kept, unescaped);
    }
    return text;
}

void redirect_find_targets(Span rest, RedirectHandler *handler, void *context)
{
    g_autoptr(GString) kept = NULL;
    for (int layers = 0; layers <= LIMIT_LINK_LAYERS; layers++) {
        rest = unescape(rest, &kept);
        find_written(&(Search){handler, context}, rest);
        GString *inner = NULL;
        decode_hidden(rest, &inner);
        if (!inner)
            return;
        rest = replace(&kept, inner);
    }
}

/* Google Translate writes the target's dots as hyphens, and doubles its hyphens. */
void redirect_find_in_host(Span host, RedirectHandler *handler, void *context)
{
    if (!span_ends(host, ".translate.goog"))
        return;
    g_autoptr(GString) target = g_string_new(NULL);
    for (Span label = span_cut(&host, '.'); label.size > 0;) {
        span_append(target, span_cut(&label, '-'));
        bool doubled = span_starts(label, "-");
        label = span_skip(label, doubled);
        g_string_append(target, doubled ? "-" : label.size > 0 ? "." : "");
    }
    handler(context, span_of_string(target));
}
