/* The control socket: a thread for each connection, and a share of them for each uid. */
#pragma once

#include "filter/filter.h"

enum {
    CONTROL_LOGIN_CONNECTIONS_MAX = 16,    /* of one ordinary login */
    CONTROL_LOGINS_CONNECTIONS_MAX = 256,  /* of all of them together */
    CONTROL_TRUSTED_CONNECTIONS_MAX = 600, /* of one admin or trusted user */
};

typedef struct Control Control;

/* Takes the listening socket. */
Control *control_start(Filter *filter, int listener);

/* Ends every connection once it has answered what it has received. */
void control_stop(Control *control);
