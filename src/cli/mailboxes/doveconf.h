/* Dovecot's settings, as its own `doveconf` reads them. Versions 2.3 and 2.4. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Doveconf Doveconf;

/* The path of dovecot.conf, or NULL if this host has no Dovecot. */
const char *doveconf_main_file(void);

/* The settings that `file` gives a protocol such as "imap", or with NULL the global ones. Fails
 * with EX_CONFIG and Dovecot's own words if Dovecot would refuse the file. */
Doveconf *doveconf_load(const char *file, const char *protocol, GError **error);
void doveconf_free(Doveconf *doveconf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Doveconf, doveconf_free)

/* Otherwise it is 2.4 or later, whose syntax differs. */
bool doveconf_is_2_3(const Doveconf *doveconf);

/* A value without its quotes, or "". A path is a setting's name after those of the sections around
 * it, with tabs between them: "plugin\tsieve_before", "namespace inbox\tprefix". */
const char *doveconf_get(const Doveconf *doveconf, const char *path);

/* Every setting's path, in doveconf's order. Ends with NULL. */
const char *const *doveconf_paths(const Doveconf *doveconf);

bool doveconf_equal(const Doveconf *a, const Doveconf *b);

typedef struct DoveconfFolder {
    char *name;              /* without the prefix */
    const char *special_use; /* may be "" */
    bool is_automatic;       /* Dovecot creates it for every user */
} DoveconfFolder;

/* The namespace that holds the inbox, and the folders that the settings name for it. Those that may
 * mix spam and good mail are among them as \All: expunged mail, and the tops of shared folders. */
typedef struct DoveconfNamespace {
    char *name; /* "inbox" if the settings have none */
    const char *prefix;
    GArray *folders; /* of DoveconfFolder */
} DoveconfNamespace;

/* The result must not outlive `doveconf`. */
DoveconfNamespace doveconf_namespace(const Doveconf *doveconf);
void doveconf_namespace_clear(DoveconfNamespace *namespace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DoveconfNamespace, doveconf_namespace_clear)
