/* A mail address in the one spelling that hamsift compares. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { ADDRESS_MAX = 1024 }; /* bytes; RFC 5321 asks for 256 */

/* Valid UTF-8, unquoted and case-folded. */
typedef struct Address {
    char *local;  /* the part before the @; empty in the pattern "@domain" */
    char *domain; /* NULL for a bare name */
} Address;

/* Takes angle brackets, a source route, quotes and IDNA. Returns false for an address that is
 * empty or too long, or that holds control characters or bytes that are not UTF-8. */
bool address_parse(const char *text, Address *address);
void address_clear(Address *address);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Address, address_clear)

/* The caller frees what these return. */
char *address_join(const char *local, const char *domain);
char *address_normalise(const char *text); /* NULL if address_parse refuses it */
char *address_fold_domain(const char *domain);

/* The length of `local` without its extension, which starts at any of `delimiters`. */
size_t address_user_length(const char *local, const char *delimiters);
