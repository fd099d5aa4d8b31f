/* Whether a message's From address is genuine, by the Authentication-Results fields (RFC 8601) that
 * the site's own SPF, DKIM and DMARC checkers have added. docs/users.md says which are trusted. */
#pragma once

#include "mime/mail.h"
#include "users/policy.h"

typedef enum Authentication {
    AUTHENTICATION_UNKNOWN,
    AUTHENTICATION_PASSED,
    AUTHENTICATION_FAILED,
} Authentication;

/* Ends `mail`. `from` is its From address, as in Addressing. */
Authentication authentication_of(Mail *mail, const char *from, const Policy *policy);
