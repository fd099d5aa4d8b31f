/* The milter socket, as a mail server would find it. */
#pragma once

#include "config/endpoint.h"

/* A connected socket, or -1 with errno set. */
int doctor_socket_dial(const Endpoint *milter);

/* Whether a client of `named` would arrive at `milter`. It connects to neither. */
bool doctor_socket_is_same(const Endpoint *named, const Endpoint *milter);

/* Whether `path` is the milter's socket. */
bool doctor_socket_is_at(const char *path, const Endpoint *milter);

/* A mail server's process that wants to use the socket. */
typedef struct Visitor {
    const char *login;
    const char *folder; /* its working folder */
    bool is_chrooted;   /* in that folder */
} Visitor;

/* Tries `path` in a child process that has the visitor's user and folder, and so needs root.
 * Returns 0 if the visitor may write to `path`, the errno if it may not, and -1 if that cannot be
 * found out. */
int doctor_socket_try_as(const Visitor *visitor, const char *path);

/* What would let `login` use the unix socket. Free it with g_free. */
char *doctor_socket_permission_fix(const char *login, const Endpoint *milter);
