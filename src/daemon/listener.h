/* Listening sockets, made without harming another daemon's. */
#pragma once

#include "daemon/account.h"

/* Binds and listens. Returns the descriptor, or -1 with errno set. */
typedef int (*ListenerBind)(const Endpoint *endpoint);

/* A ListenerBind for a unix socket. */
int listener_bind_unix(const Endpoint *endpoint);

/* Clears a stale socket, and binds with the configured mode and `owner`. Returns the descriptor, or
 * -1; a socket that answers gives EX_UNAVAILABLE. Call it before there are other threads. */
int listener_open(const SocketSettings *settings, Owner owner, ListenerBind bind_to,
                  GError **error);

/* Removes the name of a socket that listener_open made. */
void listener_unlink(const SocketSettings *settings);
