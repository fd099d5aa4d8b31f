/* The mail server shows a milter every field but the Received field that it adds itself. Reports
 * have that field, so the milter writes one that names the same client. */
#pragma once

#include "mime/mail.h"

#include <sys/socket.h>

enum { HOST_NAME_BYTES = 256 };

typedef struct OwnHop {
    struct sockaddr_storage client;
    char client_name[HOST_NAME_BYTES]; /* empty if the DNS confirms none */
    char helo[HOST_NAME_BYTES];
} OwnHop;

/* Starts afresh. `name` and `client` may be NULL. */
void own_hop_set_client(OwnHop *hop, const char *name, const struct sockaddr *client);
void own_hop_set_helo(OwnHop *hop, const char *name);

/* Feeds nothing unless the client has an IP address. */
void own_hop_feed(const OwnHop *hop, Mail *mail);
