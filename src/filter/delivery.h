/* Decides what becomes of one message for all its recipients, from one tokenization. */
#pragma once

#include "filter/filter.h"
#include "filter/ruling.h"
#include "mime/mail.h"

#include <sys/socket.h>

/* Any more are scored together, with the site's model and rules, and prevent any action. */
enum { RECIPIENTS_MAX = 5000 };

typedef struct Envelope {
    const struct sockaddr *client;
    bool is_authenticated;
    GPtrArray *recipients; /* as the MTA gave them */
    bool has_more_recipients;
} Envelope;

typedef struct Decision {
    bool is_exempt;     /* then nothing else is set */
    Ruling ruling;      /* for the headers, which all recipients share */
    GPtrArray *removed; /* recipients, borrowed from the envelope, and those that replace them */
    GPtrArray *added;
} Decision;

void decision_clear(Decision *decision);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decision, decision_clear)

/* Always decides. If a model could not be read, it also sets `error`. */
Decision delivery_decide(Filter *filter, const Envelope *envelope, Mail *mail, GError **error);
