#include "base/channel.h"

#include "base/error.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { BUFFER_SIZE = 64 * 1024 };

struct Channel {
    int fd;
    bool is_client;
    bool ended;       /* the peer has closed its end */
    int64_t deadline; /* monotonic microseconds, or 0 */
    GString *in;
    size_t taken; /* bytes of `in` that have been read */
    GString *out;
};

Channel *channel_new(int fd, bool is_client)
{
    Channel *channel = g_new(Channel, 1);
    *channel = (Channel){fd, is_client, .in = g_string_new(""), .out = g_string_new("")};
    return channel;
}

void channel_free(Channel *channel)
{
    close(channel->fd);
    g_string_free(channel->in, TRUE);
    g_string_free(channel->out, TRUE);
    g_free(channel);
}

int channel_dial(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return channel_dial_address((struct sockaddr *)&address, sizeof address);
}

int channel_dial_address(const struct sockaddr *address, socklen_t size)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    /* A listener that has stopped accepting must not hold the caller for ever. */
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 5}, sizeof(struct timeval));
    if (connect(fd, address, size) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

void channel_set_timeout(Channel *channel, int seconds)
{
    channel->deadline = seconds ? g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND : 0;
}

static bool await(Channel *channel, short events, GError **error)
{
    int64_t left = (channel->deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
    struct pollfd watched = {.fd = channel->fd, .events = events};
    return poll(&watched, 1, channel->deadline ? (int)MAX(left, 0) : -1) != 0 ||
           fail(error, EX_TEMPFAIL, "timed out waiting for the other end");
}

/* Buffers the input that has arrived, without waiting. Returns false if none has. */
static bool receive(Channel *channel)
{
    g_string_erase(channel->in, 0, (gssize)channel->taken);
    channel->taken = 0;
    size_t had = channel->in->len;
    g_string_set_size(channel->in, had + BUFFER_SIZE);
    ssize_t got = recv(channel->fd, channel->in->str + had, BUFFER_SIZE, MSG_DONTWAIT);
    channel->ended = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
    g_string_set_size(channel->in, had + (size_t)MAX(got, 0));
    return got > 0;
}

static bool receive_more(Channel *channel, GError **error)
{
    while (!receive(channel)) {
        if (channel->ended)
            return fail(error, EX_UNAVAILABLE, "the other end closed the connection");
        if (!await(channel, POLLIN, error))
            return false;
    }
    return true;
}

bool channel_await_input(Channel *channel, int milliseconds)
{
    struct pollfd watched = {.fd = channel->fd, .events = POLLIN};
    return channel->taken < channel->in->len || poll(&watched, 1, milliseconds) > 0;
}

static const char *line_end(const Channel *channel)
{
    return memchr(channel->in->str + channel->taken, '\n', channel->in->len - channel->taken);
}

bool channel_has_line(const Channel *channel)
{
    return line_end(channel) != NULL;
}

json_t *channel_read_object(Channel *channel, size_t max, GError **error)
{
    const char *end;
    while (!(end = line_end(channel)) && channel->in->len - channel->taken <= max)
        if (!receive_more(channel, error))
            return NULL;
    const char *line = channel->in->str + channel->taken;
    if (!end || (size_t)(end - line) > max) {
        fail(error, EX_PROTOCOL, "a line is longer than the limit of %zu bytes", max);
        return NULL;
    }
    channel->taken += (size_t)(end - line) + 1;
    g_autoptr(json_t) object = json_loadb(line, (size_t)(end - line), JSON_REJECT_DUPLICATES, NULL);
    if (json_is_object(object))
        return g_steal_pointer(&object);
    fail(error, EX_PROTOCOL, "a line is not a JSON object");
    return NULL;
}

const char *channel_read_bytes(Channel *channel, size_t max, size_t *size, GError **error)
{
    if (channel->taken == channel->in->len && !receive_more(channel, error))
        return NULL;
    const char *bytes = channel->in->str + channel->taken;
    *size = MIN(max, channel->in->len - channel->taken);
    channel->taken += *size;
    return bytes;
}

static bool send_all(Channel *channel, const char *bytes, size_t size, GError **error)
{
    while (size > 0) {
        ssize_t sent = send(channel->fd, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return fail(error, EX_UNAVAILABLE, "the other end closed the connection");
        if (sent >= 0) {
            bytes += sent;
            size -= (size_t)sent;
            continue;
        }
        bool listens = channel->is_client && !channel->ended;
        if (!await(channel, listens ? POLLOUT | POLLIN : POLLOUT, error))
            return false;
        if (listens)
            receive(channel);
    }
    return true;
}

bool channel_flush(Channel *channel, GError **error)
{
    bool sent = send_all(channel, channel->out->str, channel->out->len, error);
    g_string_truncate(channel->out, 0);
    return sent;
}

bool channel_write_bytes(Channel *channel, const char *bytes, size_t size, GError **error)
{
    if (size >= BUFFER_SIZE)
        return channel_flush(channel, error) && send_all(channel, bytes, size, error);
    g_string_append_len(channel->out, bytes, (gssize)size);
    return channel->out->len < BUFFER_SIZE || channel_flush(channel, error);
}

static int append(const char *text, size_t size, void *out)
{
    g_string_append_len(out, text, (gssize)size);
    return 0;
}

bool channel_write_object(Channel *channel, const json_t *object, GError **error)
{
    json_dump_callback(object, append, channel->out, JSON_COMPACT);
    return channel_write_bytes(channel, "\n", 1, error);
}
