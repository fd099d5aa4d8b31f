/* Postfix's settings, as its own `postconf` reads them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Postconf Postconf;

/* Returns NULL without an error if this host has no Postfix, or one that was never set up. */
Postconf *postconf_load(GError **error);
void postconf_free(Postconf *postconf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Postconf, postconf_free)

/* A parameter with its $names expanded, or "". A `service` such as "smtp/inet" gets its override
 * from master.cf, if it has one; NULL gets main.cf's value. */
const char *postconf_get(const Postconf *postconf, const char *service, const char *name);

/* Whether master.cf overrides the parameter for the service. */
bool postconf_overrides(const Postconf *postconf, const char *service, const char *name);

/* The services that run `program`, in order of name. Free them with g_strfreev. */
char **postconf_services(const Postconf *postconf, const char *program);

bool postconf_is_chrooted(const Postconf *postconf, const char *service);

/* The distinct items of a list parameter, over all services that run `program`. Free them with
 * g_strfreev. */
char **postconf_items_in_use(const Postconf *postconf, const char *program, const char *name);

/* What the first of `tables` that has `key` gives for it; free it with g_free. NULL if none has the
 * key, or with `error` set if a table cannot be read. */
char *postconf_look_up(const Postconf *postconf, const char *tables, const char *key,
                       GError **error);

/* Whether `domain` is in a list of domains, files and tables. */
bool postconf_lists_domain(const Postconf *postconf, const char *list, const char *domain);
