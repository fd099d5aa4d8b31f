/* The checks of `hamsift doctor`. `milter` is where the daemon says that it listens. */
#pragma once

#include "cli/doctor/findings.h"
#include "config/endpoint.h"

#include <jansson.h>

typedef struct Setup {
    const json_t *health; /* the daemon's reply to the command of that name */
    const Endpoint *milter;
    bool scores_at_delivery; /* the delivery agent has each mailbox's copy scored again */
} Setup;

/* Passes a test message through the socket. */
void doctor_check_milter(Findings *findings, const Endpoint *milter, bool is_trial);

/* Returns whether Dovecot scores mail at delivery. It finds nothing if this host has no Dovecot.
 * `socket` is the daemon's control socket. */
bool doctor_check_dovecot(Findings *findings, const char *socket);

/* These return false, and find nothing, if that mail server is not set up on this host. */
bool doctor_check_postfix(Findings *findings, const Setup *setup);
bool doctor_check_sendmail(Findings *findings, const Setup *setup);
