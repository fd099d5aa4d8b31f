#include "tokens/url_tokens.h"

#include "tokens/redirect.h"
#include "words/host_name.h"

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

static void add_link_host(TokenSet *set, Span host)
{
    if (host.size > 0 && g_ascii_isdigit(host.bytes[host.size - 1]))
        add_form(set, "numeric");
    url_tokens_add_host(set, prefix_of("url:"), host);
}

static void add_odd_host(TokenSet *set, Span written)
{
    g_autoptr(GString) unescaped = g_string_new(NULL);
    span_append_unescaped(unescaped, written);
    if (span_index(written, '%') < written.size)
        add_form(set, "escaped");
    HostName host;
    host_name_read(span_of_string(unescaped), &host);
    add_link_host(set, span_of(host.ascii));
    url_tokens_add_host(set, prefix_of("url:"), span_of(host.unicode));
}

static void add_authority(TokenSet *set, Span authority)
{
    const char *at = memrchr(authority.bytes, '@', authority.size);
    if (at) {
        add_form(set, "user");
        authority = span_between(at + 1, span_end(authority));
    }
    size_t bracketed = span_starts(authority, "[") ? span_index(authority, ']') : 0;
    Span host = span_first(authority, bracketed + span_index(span_skip(authority, bracketed), ':'));
    if (authority.size > host.size + 1)
        add_form(set, "port");
    if (host_name_is_plain(host))
        add_link_host(set, host);
    else
        add_odd_host(set, host);
}

static void add_final_target(void *set, Span authority)
{
    add_form(set, "redirect");
    add_authority(set, authority);
}

static void add_target(void *set, Span authority)
{
    add_final_target(set, authority);
    redirect_find_in_host(authority, add_final_target, set);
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

/* A browser takes even spaces for part of the user's name, before an "@". */
static Span authority_of(Span url)
{
    size_t size = 0;
    while (size < url.size && url.bytes[size] != '/' && url.bytes[size] != '\\' &&
           url.bytes[size] != '?' && url.bytes[size] != '#')
        size++;
    return span_first(url, size);
}

static bool starts_with_slash(Span text)
{
    return span_starts(text, "/") || span_starts(text, "\\");
}

static void add_link(TokenSet *set, Span url)
{
    Span scheme = span_first(url, count_until(span_first(url, SCHEME_BYTES), ":/.?#"));
    bool has_scheme = span_starts(span_skip(url, scheme.size), ":");
    if (has_scheme) {
        char buffer[SCHEME_BYTES + 1];
        token_set_add(set, prefix_of("url-scheme:"), span_lower(scheme, buffer, sizeof buffer));
        url = span_skip(url, scheme.size + 1);
    }
    if (has_scheme && span_is(scheme, "mailto")) {
        span_cut(&url, '@');
    } else if (!(has_scheme && span_starts(scheme, "http")) && !span_starts(url, "www.") &&
               !(starts_with_slash(url) && starts_with_slash(span_skip(url, 1)))) {
        if (!span_starts(url, "image/")) /* after "data:" */
            redirect_find_targets(url, add_target, set);
        return;
    }
    while (starts_with_slash(url))
        url = span_skip(url, 1);
    Span authority = authority_of(url);
    Span path = span_skip(url, authority.size);
    add_authority(set, authority);
    add_path(set, path);
    redirect_find_in_host(authority, add_final_target, set);
    redirect_find_targets(path, add_target, set);
}

/* A browser ignores control characters at either end, and tabs and line ends anywhere. */
void url_tokens_add(TokenSet *set, Span url)
{
    while (url.size > 0 && (guchar)url.bytes[0] <= ' ')
        url = span_skip(url, 1);
    while (url.size > 0 && (guchar)url.bytes[url.size - 1] <= ' ')
        url.size--;
    if (span_index(url, '\n') + span_index(url, '\r') + span_index(url, '\t') == 3 * url.size) {
        add_link(set, url);
        return;
    }
    g_autoptr(GString) joined = g_string_sized_new(url.size);
    for (size_t i = 0; i < url.size; i++)
        if (url.bytes[i] != '\n' && url.bytes[i] != '\r' && url.bytes[i] != '\t')
            g_string_append_c(joined, url.bytes[i]);
    add_link(set, span_of_string(joined));
}

/* The next `mark`, or the end. `known` is the last answer, which keeps the search linear. */
static inline const char *find_next(Span text, const char *mark, size_t rare, const char *known)
{
    return known && known >= text.bytes ? known : text.bytes + span_find_exact(text, mark, rare);
}

void url_tokens_find(TokenSet *set, Span text)
{
    const char *slashes = NULL;
    const char *www = NULL;
    while (text.size > 0) {
        slashes = find_next(text, "://", 0, slashes);
        www = find_next(text, "www.", 3, www);
        const char *start = MIN(slashes, www);
        if (start == span_end(text))
            return;
        while (start != www && start > text.bytes && g_ascii_isalpha(start[-1]))
            start--;
        text = span_between(start, span_end(text));
        Span url = span_first(text, count_until(text, "<>\"'()[],"));
        add_link(set, url);
        text = span_skip(text, url.size);
    }
}
