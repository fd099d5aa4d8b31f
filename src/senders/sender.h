/* What is known about the sender of a message that is being scored. */
#pragma once

#include "senders/addressing.h"
#include "senders/authentication.h"

typedef struct Sender {
    Addressing addressing;
    Authentication authentication;
} Sender;

/* Ends `mail`. */
Sender *sender_of(Mail *mail, const Policy *policy);
void sender_free(Sender *sender);
