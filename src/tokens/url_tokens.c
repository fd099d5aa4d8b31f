#include "tokens/url_tokens.h"

enum { HOST_BYTES = 256, HOST_LEVELS = 4, SCHEME_BYTES = 16, PATH_WORDS = 8, PATH_WORD_BYTES = 16 };

static bool is_address(Span host)
{
    return host.size > 0 && strspn(host.bytes, "0123456789.") >= host.size;
}

static void add_networks(TokenSet *set, Prefix prefix, Span address)
{
    int dots = 0;
    for (size_t i = 0; i < address.size && dots < 3; i++)
        if (address.bytes[i] == '.' && ++dots > 1)
            token_set_add(set, prefix, span_first(address, i + 1));
}

static void add_parents(TokenSet *set, Prefix prefix, Span host)
{
    int levels = 0;
    for (size_t i = host.size; i > 0 && levels < HOST_LEVELS; i--) {
        if (host.bytes[i - 1] == '.') {
            token_set_add(set, prefix, span_skip(host, i));
            levels++;
        }
    }
}

void url_tokens_add_host(TokenSet *set, Prefix prefix, Span host)
{
    char buffer[HOST_BYTES];
    while (span_ends(host, "."))
        host.size--;
    host = span_skip(host, host.size - MIN(host.size, sizeof buffer - 1));
    host = span_lower(host, buffer, sizeof buffer);
    if (host.size == 0)
        return;
    token_set_add(set, prefix, host);
    if (is_address(host))
        add_networks(set, prefix, host);
    else
        add_parents(set, prefix, host);
}

static size_t count_until(Span text, const char *stops)
{
    size_t size = 0;
    while (size < text.size &&
           (g_ascii_isalnum(text.bytes[size]) ||
            ((guchar)text.bytes[size] > ' ' && !strchr(stops, text.bytes[size]))))
        size++;
    return size;
}

static void add_form(TokenSet *set, const char *form)
{
    token_set_add(set, prefix_of("url-form:"), span_of(form));
}

static void add_authority(TokenSet *set, Span authority)
{
    const char *at = memrchr(authority.bytes, '@', authority.size);
    if (at) {
        add_form(set, "user");
        authority = span_between(at + 1, span_end(authority));
    }
    Span host = span_cut(&authority, ':');
    if (authority.size > 0)
        add_form(set, "port");
    g_autofree char *unescaped = NULL;
    if (span_index(host, '%') < host.size) {
        add_form(set, "escaped");
        unescaped = g_uri_unescape_segment(host.bytes, span_end(host), NULL);
        host = unescaped ? span_of(unescaped) : host;
    }
    if (host.size > 0 && g_ascii_isdigit(host.bytes[host.size - 1]))
        add_form(set, "numeric");
    url_tokens_add_host(set, prefix_of("url:"), host);
}

static void add_path(TokenSet *set, Span path)
{
    Prefix prefix = prefix_of("url-path:");
    for (int words = 0; path.size > 0 && words < PATH_WORDS;) {
        size_t size = 0;
        bool letters = true;
        for (; size < path.size && g_ascii_isalnum(path.bytes[size]); size++)
            letters &= g_ascii_isalpha(path.bytes[size]);
        char buffer[PATH_WORD_BYTES];
        if (letters && size > 1 && size < sizeof buffer) {
            token_set_add(set, prefix, span_lower(span_first(path, size), buffer, sizeof buffer));
            words++;
        }
        path = span_skip(path, size + 1);
    }
}

void url_tokens_add(TokenSet *set, Span url)
{
    url = span_trim(url);
    Span scheme = span_first(url, count_until(span_first(url, SCHEME_BYTES), ":/.?#"));
    bool has_scheme = span_starts(span_skip(url, scheme.size), ":");
    if (has_scheme) {
        char buffer[SCHEME_BYTES + 1];
        token_set_add(set, prefix_of("url-scheme:"), span_lower(scheme, buffer, sizeof buffer));
        url = span_skip(url, scheme.size + 1);
    }
    if (has_scheme && span_is(scheme, "mailto")) {
        span_cut(&url, '@');
    } else if (!(has_scheme && span_starts(scheme, "http")) && !span_starts(url, "//") &&
               !span_starts(url, "www.")) {
        return;
    }
    while (span_starts(url, "/") || span_starts(url, "\\"))
        url = span_skip(url, 1);
    Span authority = span_first(url, count_until(url, "/\\?#"));
    add_authority(set, authority);
    add_path(set, span_skip(url, authority.size));
}

/* The next `mark`, or the end. `known` is the last answer, which keeps the search linear. */
static const char *find_next(Span text, const char *mark, const char *known)
{
    if (known && known >= text.bytes)
        return known;
    const char *found = memmem(text.bytes, text.size, mark, strlen(mark));
    return found ? found : span_end(text);
}

void url_tokens_find(TokenSet *set, Span text)
{
    const char *slashes = NULL;
    const char *www = NULL;
    while (text.size > 0) {
        slashes = find_next(text, "://", slashes);
        www = find_next(text, "www.", www);
        const char *start = MIN(slashes, www);
        if (start == span_end(text))
            return;
        while (start != www && start > text.bytes && g_ascii_isalpha(start[-1]))
            start--;
        text = span_between(start, span_end(text));
        Span url = span_first(text, count_until(text, "<>\"'()[],"));
        url_tokens_add(set, url);
        text = span_skip(text, url.size);
    }
}
