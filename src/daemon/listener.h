/* Listening sockets, made without harming another daemon's. */
#pragma once

#include "daemon/account.h"

/* Binds and listens, or returns false with errno set. */
typedef bool ListenerBind(const Endpoint *endpoint, void *context);

/* Sets the descriptor, an int, that `context` points to. */
ListenerBind listener_bind;

/* Clears a stale socket, and binds with the configured mode and `owner`. A socket that answers
 * gives EX_UNAVAILABLE. Call it before there are other threads. */
bool listener_open(const SocketSettings *settings, Owner owner, ListenerBind *bind_to,
                   void *context, GError **error);

/* The next connection, or -1 once the listener has been shut down. */
int listener_accept(int listener);
