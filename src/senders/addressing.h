/* Who a message says that it is from and to, and which messages it answers. */
#pragma once

#include "mime/mail.h"

#include <stdbool.h>

enum {
    ADDRESSING_RECIPIENTS_MAX = 100,
    ADDRESSING_REFERENCES_MAX = 20, /* the last ones */
};

/* Addresses are as address_normalise gives them. Message-IDs are without their angle brackets. */
typedef struct Addressing {
    char *from;            /* NULL unless the message names exactly one; never a display name */
    GPtrArray *recipients; /* of To and Cc */
    char *message_id;      /* or NULL */
    GPtrArray *references; /* of References and In-Reply-To */
    bool is_automatic;     /* an out-of-office reply or a receipt, which no person chose to send */
} Addressing;

/* Ends `mail`. Recipients are read only `with_recipients`. */
Addressing addressing_of(Mail *mail, bool with_recipients);
void addressing_clear(Addressing *addressing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Addressing, addressing_clear)
