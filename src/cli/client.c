#include "cli/client.h"

#include "base/error.h"
#include "base/protocol.h"
#include "cli/output.h"

#include <errno.h>
#include <unistd.h>

Channel *client_connect(const Invocation *invocation, GError **error)
{
    int fd = channel_dial(invocation->socket);
    if (fd >= 0)
        return channel_new(fd, true);
    if (errno == EACCES)
        fail(error, EX_NOPERM,
             "no permission to use %s; check its folder, and control.mode and "
             "control.group in hamsift.conf",
             invocation->socket);
    else
        fail(error, EX_UNAVAILABLE,
             "cannot reach hamsiftd at %s: %s. Check that it is running (systemctl status hamsift) "
             "and that this is control.socket in hamsift.conf; -s names another",
             invocation->socket, g_strerror(errno));
    return NULL;
}

json_t *client_request(const Invocation *invocation, const char *command)
{
    return json_pack("{s:i, s:s, s:s*, s:o*}", "version", PROTOCOL_VERSION, "command", command,
                     "user", invocation->user, "site", invocation->site ? json_true() : NULL);
}

void client_remind_root(const Invocation *invocation)
{
    if (geteuid() == 0 && !invocation->user && !invocation->site && isatty(STDERR_FILENO))
        complain("that was root's own model; --site names everyone's, and -u a user's");
}

/* Ignores a write error that means the daemon hung up. The daemon may have sent its reason first,
 * and the next read will report that. */
static bool unless_hung_up(GError *cause, GError **error)
{
    if (!cause || cause->code == EX_UNAVAILABLE) {
        g_clear_error(&cause);
        return true;
    }
    g_propagate_prefixed_error(error, cause, "talking to hamsiftd: ");
    return false;
}

bool client_send(Channel *channel, json_t *request, const char *bytes, size_t size, GError **error)
{
    if (size > PROTOCOL_MESSAGE_MAX)
        return fail(error, EX_DATAERR, "larger than the limit of %d MB",
                    PROTOCOL_MESSAGE_MAX >> 20);
    GError *cause = NULL;
    json_object_set_new(request, "size", json_integer((json_int_t)size));
    if (channel_write_object(channel, request, &cause) && size > 0)
        channel_write_bytes(channel, bytes, size, &cause);
    return unless_hung_up(cause, error);
}

json_t *client_receive(Channel *channel, bool *has_more, GError **error)
{
    GError *cause = NULL;
    *has_more = false;
    if (!channel_has_line(channel) && !channel_flush(channel, &cause) &&
        !unless_hung_up(cause, error))
        return NULL;
    g_autoptr(json_t) line = channel_read_object(channel, PROTOCOL_REPLY_MAX, error);
    if (!line) {
        g_prefix_error(error, "talking to hamsiftd: ");
        return NULL;
    }
    *has_more = flag_of(line, "more");
    json_object_del(line, "more");
    if (!json_object_get(line, "error"))
        return g_steal_pointer(&line);
    json_int_t code = integer_of(line, "code");
    fail(error, code >= EX__BASE && code <= EX__MAX ? (int)code : EX_PROTOCOL, "%s",
         text_of(line, "error"));
    return NULL;
}

json_t *client_call(const Invocation *invocation, Call call, GError **error)
{
    g_autoptr(json_t) request = call.request;
    g_autoptr(Channel) channel = client_connect(invocation, error);
    if (channel && call.seconds > 0)
        channel_set_timeout(channel, call.seconds);
    if (!channel || !client_send(channel, request, call.bytes, call.size, error))
        return NULL;
    for (;;) {
        bool has_more;
        json_t *line = client_receive(channel, &has_more, error);
        if (!line || !has_more)
            return line;
        if (call.on_part)
            call.on_part(call.context, line);
        json_decref(line);
    }
}
