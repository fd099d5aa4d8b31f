/* The daemon's listening sockets, from before it gives up root until it stops. */
#pragma once

#include "daemon/account.h"

typedef struct Sockets {
    int control;
    int tcp;           /* the milter's if it is on TCP, or -1 */
    char *milter_path; /* of libmilter's socket, which is a private one behind TCP */
    const char *control_path;
    char *control_link; /* to it, from its usual place; or NULL */
} Sockets;

/* Makes any folder that is missing too. After a failure it leaves no socket behind. Call it before
 * there are other threads. */
bool sockets_open(Sockets *sockets, const Settings *settings, const Account *account,
                  GError **error);

/* Removes their names, so that no new client finds them. */
void sockets_withdraw(Sockets *sockets);
