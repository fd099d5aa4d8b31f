/* One end of a control connection: lines of JSON and runs of bytes, buffered, under a deadline.
 * One thread at a time. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <sys/socket.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct Channel Channel;

/* Takes the socket. A client's channel takes in replies while it waits to send, so that the two
 * ends cannot block each other. */
Channel *channel_new(int fd, bool is_client);
void channel_free(Channel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_free)

/* A connected socket, or -1 with errno set. */
int channel_dial(const char *path);
int channel_dial_address(const struct sockaddr *address, socklen_t size);

/* Sets a deadline, `seconds` from now, after which a call that has to wait fails with EX_TEMPFAIL.
 * With 0 there is no deadline, as on a new channel. */
void channel_set_timeout(Channel *channel, int seconds);

/* Waits up to `milliseconds` for input or for the peer to hang up. Returns whether either came. */
bool channel_await_input(Channel *channel, int milliseconds);

/* Whether the input buffer holds a whole line. */
bool channel_has_line(const Channel *channel);

/* The object on the next line. Fails with EX_PROTOCOL on a line that is longer than `max` or holds
 * anything else, and with EX_UNAVAILABLE at the end of the input. */
json_t *channel_read_object(Channel *channel, size_t max, GError **error);

/* From 1 to `max` bytes, which last until the next call; or NULL. */
const char *channel_read_bytes(Channel *channel, size_t max, size_t *size, GError **error);

/* These add to the output buffer, which is sent when it is full or flushed. */
bool channel_write_object(Channel *channel, const json_t *object, GError **error);
bool channel_write_bytes(Channel *channel, const char *bytes, size_t size, GError **error);
bool channel_flush(Channel *channel, GError **error);
