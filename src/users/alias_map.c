#include "users/alias_map.h"

#include "base/error.h"
#include "base/textfile.h"
#include "users/address.h"

#include <string.h>

#define INCLUDE ":include:"
#define BLANKS " \t"

enum { INCLUDES_MAX = 100 }; /* files read for one entry */

struct AliasMap {
    AliasSyntax syntax;
    GHashTable *entries;
    GHashTable *domains; /* it borrows from the names of `entries` */
};

static void alias_free(void *data)
{
    Alias *alias = data;
    g_free(alias->origin);
    g_ptr_array_unref(alias->targets);
    g_free(alias);
}

AliasMap *alias_map_new(AliasSyntax syntax)
{
    AliasMap *map = g_new(AliasMap, 1);
    *map = (AliasMap){syntax, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, alias_free),
                      g_hash_table_new(g_str_hash, g_str_equal)};
    return map;
}

void alias_map_free(AliasMap *map)
{
    g_hash_table_unref(map->domains);
    g_hash_table_unref(map->entries);
    g_free(map);
}

bool alias_map_is_empty(const AliasMap *map)
{
    return g_hash_table_size(map->entries) == 0;
}

const Alias *alias_map_find(const AliasMap *map, const char *name)
{
    return g_hash_table_lookup(map->entries, name);
}

bool alias_map_has_domain(const AliasMap *map, const char *domain)
{
    return g_hash_table_contains(map->domains, domain);
}

void alias_map_list_extensions(const AliasMap *map, const char *delimiters, GHashTable *extensions)
{
    GHashTableIter names;
    g_hash_table_iter_init(&names, map->entries);
    for (const char *name; g_hash_table_iter_next(&names, (void **)&name, NULL);) {
        const char *at = strrchr(name, '@');
        const char *end = at ? at : name + strlen(name);
        for (; (name = strpbrk(name, delimiters)) && name < end; name++)
            g_hash_table_add(extensions, g_strndup(name, (size_t)(end - name)));
    }
}

static bool is_include(const char *target)
{
    return g_ascii_strncasecmp(target, INCLUDE, strlen(INCLUDE)) == 0;
}

bool alias_target_is_opaque(const char *target)
{
    target += *target == '"';
    return *target == '|' || *target == '/' || is_include(target);
}

/* The length of `text` up to the first of `stops` that is not in quotes. */
static size_t span(const char *text, const char *stops)
{
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || !strchr(stops, text[length])); length++) {
        if (text[length] == '"')
            quoted = !quoted;
        else if (quoted && text[length] == '\\' && text[length + 1])
            length++;
    }
    return length;
}

static void cut_comment(char *line)
{
    for (char *at = line; *(at += span(at, "#")); at++) {
        if (at == line || strchr(BLANKS ",", at[-1])) {
            *at = '\0';
            return;
        }
    }
}

static void blank_parentheses(char *text)
{
    while (*(text += span(text, "("))) {
        size_t length = strcspn(text, ")");
        memset(text, ' ', length + (text[length] != '\0'));
    }
}

/* One item between commas: a command, "Name <address>", or addresses with blanks between them. */
static void add_item(GPtrArray *targets, const char *item)
{
    const char *bracket = item + span(item, "<");
    if (alias_target_is_opaque(item)) {
        g_ptr_array_add(targets, g_strdup(item));
    } else if (*bracket) {
        g_ptr_array_add(targets, g_strndup(bracket + 1, span(bracket + 1, ">")));
    } else {
        for (size_t length; *item; item += length + strspn(item + length, BLANKS)) {
            length = span(item, BLANKS);
            g_ptr_array_add(targets, g_strndup(item, length));
        }
    }
}

static void add_targets(GPtrArray *targets, const char *written)
{
    g_autofree char *copy = g_strdup(written);
    blank_parentheses(copy);
    for (const char *text = copy; *text;) {
        size_t length = span(text, ",");
        g_autofree char *item = g_strndup(text, length);
        add_item(targets, g_strstrip(item));
        text += length + (text[length] != '\0');
    }
}

/* Replaces each :include: target with its file's contents. One that cannot be read stays as it is.
 */
static void read_includes(Alias *alias, GPtrArray *warnings)
{
    for (guint i = 0, read = 0; i < alias->targets->len && read < INCLUDES_MAX;) {
        g_autofree char *target = g_strdup(alias->targets->pdata[i]);
        g_strstrip(g_strdelimit(target, "\"", ' '));
        if (!is_include(target)) {
            i++;
            continue;
        }
        const char *path = g_strstrip(target + strlen(INCLUDE));
        g_auto(GStrv) lines =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? textfile_read_lines(path, NULL) : NULL;
        if (!lines) {
            g_ptr_array_add(warnings, g_strdup_printf("%s: cannot read %s", alias->origin, path));
            i++;
            continue;
        }
        read++;
        g_ptr_array_remove_index(alias->targets, i);
        for (char **line = lines; *line; line++) {
            cut_comment(*line);
            add_targets(alias->targets, *line);
        }
    }
}

static void add_entry(AliasMap *map, const char *text, char *origin, GPtrArray *warnings)
{
    Alias *alias = g_new(Alias, 1);
    *alias = (Alias){origin, g_ptr_array_new_with_free_func(g_free)};
    bool has_colon = map->syntax == SYNTAX_ALIASES;
    size_t length = span(text, has_colon ? ":" : BLANKS);
    g_autofree char *written = g_strndup(text, length);
    g_autofree char *name = address_normalise(written);
    if (text[length])
        add_targets(alias->targets, text + length + 1);
    /* Refuses "name:" in a virtual file, and the "/pattern/" of a regexp table. */
    if (!name || alias->targets->len == 0 || g_str_has_suffix(name, ":") || *name == '/') {
        g_ptr_array_add(warnings, g_strdup_printf("%s: skipped, because it is not \"%s\"", origin,
                                                  has_colon ? "name: target" : "address target"));
    } else if (!alias_map_find(map, name)) {
        if (has_colon)
            read_includes(alias, warnings);
        char *at = strrchr(name, '@');
        if (at)
            g_hash_table_add(map->domains, at + 1);
        g_hash_table_insert(map->entries, g_steal_pointer(&name), alias);
        return;
    }
    alias_free(alias);
}

/* A line continues an entry if it is indented further than the file's first. In aliases, a stray
 * space before "name:" does not make it a target. */
static bool continues(const AliasMap *map, const char *line, size_t margin)
{
    size_t indent = strspn(line, BLANKS);
    const char *text = line + indent;
    size_t word = span(text, BLANKS ",:|/");
    bool names = word > 0 && text[word + strspn(text + word, BLANKS)] == ':';
    return indent > margin && !(map->syntax == SYNTAX_ALIASES && names);
}

/* Whether an indented `line` looks like an entry of its own. The mail server adds it to the targets
 * of `entry`, as we do, but that is rarely what was meant. */
static bool looks_like_entry(const GString *entry, const char *line)
{
    return entry->str[span(entry->str, BLANKS)] && !g_str_has_suffix(entry->str, ",") &&
           g_regex_match_simple("^\\s+[^\\s,]*@[^\\s,]+\\s+[^\\s,(]", line, G_REGEX_RAW, 0);
}

bool alias_map_load(AliasMap *map, const char *path, GPtrArray *warnings, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_auto(GStrv) lines = textfile_read_lines(path, &cause);
    if (!lines)
        return fail(error, EX_CONFIG, "%s", cause->message);
    g_autoptr(GString) entry = g_string_new("");
    size_t start = 0; /* the entry's line number */
    size_t margin = G_MAXSIZE;
    for (size_t i = 0;; i++) {
        char *line = lines[i];
        if (line) {
            cut_comment(line);
            if (!*g_strchomp(line))
                continue;
            margin = MIN(margin, strspn(line, BLANKS));
            if (continues(map, line, margin)) {
                if (map->syntax == SYNTAX_VIRTUAL && looks_like_entry(entry, line))
                    g_ptr_array_add(warnings, g_strdup_printf("%s:%zu: is indented, so it adds "
                                                              "targets to line %zu",
                                                              path, i + 1, start));
                g_string_append(entry, line);
                continue;
            }
        }
        if (start > 0)
            add_entry(map, entry->str, g_strdup_printf("%s:%zu", path, start), warnings);
        if (!line)
            return true;
        g_string_assign(entry, g_strchug(line));
        start = i + 1;
    }
}
