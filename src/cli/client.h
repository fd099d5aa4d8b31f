/* A connection to the daemon's control socket. */
#pragma once

#include "base/channel.h"
#include "cli/commands.h"

/* Fails with a message that names the socket and what to check. */
Channel *client_connect(const Invocation *invocation, GError **error);

/* A request for the invocation's model. */
json_t *client_request(const Invocation *invocation, const char *command);

/* After a change to the invocation's model: root at a terminal seldom means root's own. */
void client_remind_root(const Invocation *invocation);

/* Buffers the request and the bytes that go with it. */
bool client_send(Channel *channel, json_t *request, const char *bytes, size_t size, GError **error);

/* The next line of a reply, once all that is buffered has been sent. `has_more` says whether the
 * same reply goes on. A line that tells of an error becomes `error`. */
json_t *client_receive(Channel *channel, bool *has_more, GError **error);

/* What client_call needs. That function sends and frees `request`, passes each line of the reply
 * but the last to `on_part`, and returns the last. If `seconds` is above 0, it gives up after so
 * long. */
typedef struct Call {
    json_t *request;
    const char *bytes;
    size_t size;
    int seconds;
    void (*on_part)(void *context, json_t *line);
    void *context;
} Call;

json_t *client_call(const Invocation *invocation, Call call, GError **error);
