/* Leads from an address to its mailboxes, for scanning, reports and settings alike. It follows the
 * mail server's order: virtual aliases, then a local domain's aliases. A resolver never changes and
 * does no I/O once it is made. */
#pragma once

#include "config/settings.h"

enum {
    RESOLVER_DEPTH_MAX = 100,            /* aliases in one chain */
    RESOLVER_STEPS_MAX = 20000,          /* addresses met in resolving one */
    RESOLVER_MESSAGE_STEPS_MAX = 200000, /* and for all the recipients of a message */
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

/* The aliases that one message's recipients have led through so far. All zero at first. */
typedef struct Expanded {
    GHashTable *aliases;
    unsigned visits;
} Expanded;

void expanded_clear(Expanded *expanded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Expanded, expanded_clear)

/* As resolver_resolve, for the next recipient of a message: it leaves out the aliases that would
 * only repeat an earlier recipient's mailboxes. What is no address goes elsewhere. */
Resolution resolver_resolve_next(const Resolver *resolver, const char *address, Expanded *expanded);

/* The one model that a report for `address` belongs to. Fails with EX_NOUSER if the address leads
 * to no mailbox, or to several of which none is the address itself. */
char *resolver_model(const Resolver *resolver, const char *address, GError **error);

/* The model that `address` would have if there were no aliases. */
char *resolver_literal_model(const Resolver *resolver, const char *address, GError **error);

/* `domain` is folded as address.h does. */
bool resolver_is_local(const Resolver *resolver, const char *domain);

/* Whether `domain` is local, or has virtual aliases. */
bool resolver_hosts(const Resolver *resolver, const char *domain);
