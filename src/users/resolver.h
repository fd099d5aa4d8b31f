/* Leads from an address to its mailboxes, for scanning, reports and settings alike. It follows the
 * mail server's order: virtual aliases, then a local domain's aliases. A resolver never changes and
 * does no I/O once it is made. */
#pragma once

#include "config/settings.h"

enum {
    RESOLVER_DEPTH_MAX = 100,   /* aliases in one chain */
    RESOLVER_STEPS_MAX = 20000, /* addresses met in resolving one */
};

/* Where mail ends up. Each mailbox has one model. */
typedef struct Mailbox {
    char *model;  /* "bob" for a login, otherwise "bob@example.org" */
    char *user;   /* "bob" */
    char *domain; /* of the address that reached it, or NULL */
    bool is_login;
} Mailbox;

typedef struct Resolution {
    GPtrArray *mailboxes; /* distinct */
    bool goes_elsewhere;  /* it also leads to a command or a file, or has too many aliases */
} Resolution;

void resolution_clear(Resolution *resolution);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resolution, resolution_clear)

typedef struct Resolver Resolver;

/* Reads the alias files, and asks the mail server how it reads their targets.
 * `settings` must outlive the result. */
Resolver *resolver_new(const Settings *settings, GPtrArray *warnings, GError **error);
void resolver_free(Resolver *resolver);

/* The mailboxes that `address` leads to; none if it is no address. A backslash before it marks a
 * mailbox's final name, to which no aliases apply. `steps`, unless NULL, gets a line for each step.
 */
Resolution resolver_resolve(const Resolver *resolver, const char *address, GPtrArray *steps);

/* The one model that a report for `address` belongs to. Fails with EX_NOUSER if the address leads
 * to no mailbox, or to several of which none is the address itself. */
char *resolver_model(const Resolver *resolver, const char *address, GError **error);

/* The model that `address` would have if there were no aliases. */
char *resolver_literal_model(const Resolver *resolver, const char *address, GError **error);

/* `domain` is folded as address.h does. */
bool resolver_is_local(const Resolver *resolver, const char *domain);

/* Whether `domain` is local, or has virtual aliases. */
bool resolver_hosts(const Resolver *resolver, const char *domain);
