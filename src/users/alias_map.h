/* The entries of aliases(5) or virtual(5) text files. Any thread may read a loaded map. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum AliasSyntax { SYNTAX_ALIASES, SYNTAX_VIRTUAL } AliasSyntax;

typedef struct Alias {
    char *origin;       /* FILE:LINE */
    GPtrArray *targets; /* as written, with the contents of :include: files in their place */
} Alias;

typedef struct AliasMap AliasMap;

AliasMap *alias_map_new(AliasSyntax syntax);
void alias_map_free(AliasMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AliasMap, alias_map_free)

/* Adds a file's entries; the first for a name wins. A line that the MTA would skip is skipped, with
 * a line in `warnings`. Fails with EX_CONFIG if the file cannot be read. */
bool alias_map_load(AliasMap *map, const char *path, GPtrArray *warnings, GError **error);

bool alias_map_is_empty(const AliasMap *map);

/* `name` is spelled as address_join does. */
const Alias *alias_map_find(const AliasMap *map, const char *name);

/* Whether the name of some entry is in `domain`, which is folded. */
bool alias_map_has_domain(const AliasMap *map, const char *domain);

/* Adds to the set `extensions` each end of a name's local part that starts at one of `delimiters`.
 * The set frees them. */
void alias_map_list_extensions(const AliasMap *map, const char *delimiters, GHashTable *extensions);

/* Whether a target is a command, a file or a list that could not be read, and so no mailbox. */
bool alias_target_is_opaque(const char *target);
