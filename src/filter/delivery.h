/* Decides what becomes of one message for all its recipients, from one tokenization. */
#pragma once

#include "filter/exempt_key.h"
#include "filter/filter.h"
#include "filter/ruling.h"
#include "mime/mail.h"

#include <sys/socket.h>

/* Any more are scored together, with the site's model and rules, and prevent any action. */
enum { RECIPIENTS_MAX = 5000 };

typedef struct Envelope {
    const struct sockaddr *client;
    char *login;           /* with which the client has authenticated, or NULL */
    GPtrArray *recipients; /* as the MTA gave them */
    bool has_more_recipients;
} Envelope;

/* Whether the settings exempt the whole message from scoring. */
bool delivery_is_exempt(Filter *filter, const Envelope *envelope);

/* For a message that is exempt: has scoring at delivery let it pass too. */
void delivery_pass(Filter *filter, ExemptKey *key);

/* For any other: the ruling that all its recipients share. There always is one. If a model could
 * not be read, `error` is set as well. `grounds` is set to the log's words on whose ruling it is.
 */
Ruling delivery_rule(Filter *filter, const Envelope *envelope, Mail *mail, GString *grounds,
                     GError **error);

/* For a message from a client that has logged in, exempt or not. It does not wait for the write. */
void delivery_learn_correspondents(Filter *filter, const Envelope *envelope, Mail *mail);

/* Scores a message of its own, and counts no verdict. It returns unless scanning hangs. */
void delivery_rehearse(Filter *filter);
