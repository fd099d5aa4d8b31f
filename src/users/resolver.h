/* Who an address is, for scanning, feedback and settings alike. It follows the MTA's order: virtual
 * aliases, then a local domain's aliases. Never changed once made; it does no I/O after that. */
#pragma once

#include "config/settings.h"

enum {
    RESOLVER_DEPTH_MAX = 100,   /* aliases in one chain */
    RESOLVER_STEPS_MAX = 20000, /* addresses met in resolving one */
};

/* A user. */
typedef struct Mailbox {
    char *model;  /* "bob" for a login, otherwise "bob@example.org" */
    char *user;   /* "bob" */
    char *domain; /* by which it was reached, or NULL */
    bool is_login;
} Mailbox;

typedef struct Resolution {
    GPtrArray *mailboxes; /* distinct */
    bool goes_elsewhere;  /* also to a command or a file, or past a limit */
} Resolution;

void resolution_clear(Resolution *resolution);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resolution, resolution_clear)

typedef struct Resolver Resolver;

/* Reads the alias files. `settings` must outlive the result. */
Resolver *resolver_new(const Settings *settings, GPtrArray *warnings, GError **error);
void resolver_free(Resolver *resolver);

/* Anything that is no address resolves to no mailbox. `steps`, unless NULL, gets a line a step. */
Resolution resolver_resolve(const Resolver *resolver, const char *address, GPtrArray *steps);

/* The one model that a report for `address` belongs to. Fails with EX_NOUSER if there is none, or
 * several of which none is the address itself. A backslash before it keeps aliases from applying.
 */
char *resolver_model(const Resolver *resolver, const char *address, GError **error);

/* The model that `address` would have if there were no aliases. */
char *resolver_literal_model(const Resolver *resolver, const char *address, GError **error);

/* `domain` is folded as address.h does. */
bool resolver_is_local(const Resolver *resolver, const char *domain);
