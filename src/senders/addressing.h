/* Who a message says that it is from and to, and which messages it answers. */
#pragma once

#include "mime/mail.h"

#include <stdbool.h>

enum {
    ADDRESSING_AUTHORS_MAX = 10,
    ADDRESSING_RECIPIENTS_MAX = 100,
    ADDRESSING_REFERENCES_MAX = 20, /* the last ones */
};

/* Addresses are as address_normalise gives them. Message-IDs are without their angle brackets. */
typedef struct Addressing {
    GPtrArray *authors; /* of From; never a display name */
    char *from;         /* the one author; NULL if another program could read the field otherwise */
    GPtrArray *recipients; /* of To and Cc */
    char *message_id;      /* or NULL */
    GPtrArray *references; /* of References and In-Reply-To */
    bool is_automatic;     /* an out-of-office reply or a receipt, which no person chose to send */
} Addressing;

/* Ends `mail`. Recipients are read only `with_recipients`. */
Addressing addressing_of(Mail *mail, bool with_recipients);
void addressing_clear(Addressing *addressing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Addressing, addressing_clear)

/* The address in text such as "Jo <jo@example.org>", for the caller to free. NULL unless there is
 * exactly one. */
char *addressing_one_address(const char *text);
