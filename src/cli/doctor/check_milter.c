/* Just enough of a mail server's side of the milter protocol to send one message. */
#include "base/channel.h"
#include "base/error.h"
#include "base/gtube.h"
#include "base/header.h"
#include "base/protocol.h"
#include "cli/doctor/doctor.h"
#include "cli/doctor/socket_access.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

enum { PATIENCE_SECONDS = 10, PACKET_MAX = 64 * 1024 };

enum {
    REPLY_OPTIONS = 'O',
    REPLY_CONTINUE = 'c',
    REPLY_ACCEPT = 'a',
    REPLY_CODE = 'y',
    REPLY_ADD_HEADER = 'h',
    REPLY_QUARANTINE = 'q',
    REPLY_ADD_RECIPIENT = '+',
    REPLY_DELETE_RECIPIENT = '-',
};

/* A command's letter and its data, and the reply that lets the message go on. */
typedef struct Step {
    const char *bytes;
    size_t size;
    char reply;
} Step;

#define PACKET(text) text, sizeof(text) - 1

/* Offers protocol version 6 with every action, and lets the milter skip no step and no reply. The
 * client has no address and the recipient does not exist, so that no exemption applies. */
static const Step steps[] = {
    {PACKET("O\0\0\0\6\0\0\1\xff\0\0\0\0"), REPLY_OPTIONS},
    {PACKET("Clocalhost\0U"), REPLY_CONTINUE},
    {PACKET("Hlocalhost\0"), REPLY_CONTINUE},
    {PACKET("M<>\0"), REPLY_CONTINUE},
    {PACKET("R<" PROTOCOL_DOCTOR_ADDRESS ">\0"), REPLY_CONTINUE},
    {PACKET("T"), REPLY_CONTINUE},
    {PACKET("LSubject\0Test by hamsift doctor\0"), REPLY_CONTINUE},
    {PACKET("N"), REPLY_CONTINUE},
    {PACKET("B" GTUBE "\r\n"), REPLY_CONTINUE},
};

/* These are the daemon's only headers, each with how its value must start. */
static const char *const spam_values[HEADER_COUNT] = {
    [HEADER_FLAG] = "YES", [HEADER_STATUS] = "Yes,", [HEADER_VERDICT] = "spam;"};

static bool send_packet(Channel *channel, const char *bytes, size_t size, GError **error)
{
    uint32_t length = g_htonl((uint32_t)size);
    return channel_write_bytes(channel, (const char *)&length, sizeof length, error) &&
           channel_write_bytes(channel, bytes, size, error) && channel_flush(channel, error);
}

static bool read_exactly(Channel *channel, size_t size, GString *into, GError **error)
{
    g_string_truncate(into, 0);
    while (into->len < size) {
        size_t got;
        const char *bytes = channel_read_bytes(channel, size - into->len, &got, error);
        if (!bytes)
            return false;
        g_string_append_len(into, bytes, (gssize)got);
    }
    return true;
}

static bool receive_packet(Channel *channel, GString *packet, GError **error)
{
    uint32_t length;
    if (!read_exactly(channel, sizeof length, packet, error))
        return false;
    memcpy(&length, packet->str, sizeof length);
    length = g_ntohl(length);
    if (length == 0 || length > PACKET_MAX)
        return fail(error, EX_PROTOCOL, "what answers is not a milter");
    return read_exactly(channel, length, packet, error);
}

static bool send_message(Channel *channel, GError **error)
{
    g_autoptr(GString) reply = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (!send_packet(channel, steps[i].bytes, steps[i].size, error) ||
            !receive_packet(channel, reply, error))
            return false;
        if (reply->str[0] != steps[i].reply)
            return fail(error, EX_PROTOCOL, "it was turned away before its end");
    }
    return send_packet(channel, PACKET("E"), error);
}

/* The bit of the header that `packet` adds, if that is one of ours and says spam. */
static unsigned spam_header_bit(const GString *packet)
{
    const char *name = packet->str + 1;
    size_t length = strlen(name);
    int index = header_index(name, length);
    bool says_spam = index >= 0 && length + 2 < packet->len &&
                     g_str_has_prefix(name + length + 1, spam_values[index]);
    return says_spam ? 1U << index : 0;
}

/* What was done with the message, as the end of a sentence; or NULL if it was not taken as spam. */
static const char *receive_fate(Channel *channel, bool is_trial, GError **error)
{
    g_autoptr(GString) reply = g_string_new("");
    const char *fate = "tagged as spam";
    unsigned headers = 0;
    while (receive_packet(channel, reply, error)) {
        switch (reply->str[0]) {
        case REPLY_ADD_HEADER:
            headers |= spam_header_bit(reply);
            break;
        case REPLY_QUARANTINE:
            fate = "tagged as spam and quarantined";
            break;
        case REPLY_ADD_RECIPIENT:
        case REPLY_DELETE_RECIPIENT:
            break;
        case REPLY_CODE:
            return reply->str[1] == '4' ? "deferred as spam" : "rejected as spam";
        default:
            if (headers == (1U << HEADER_COUNT) - (1U << header_first_own(is_trial)) &&
                (reply->str[0] == REPLY_CONTINUE || reply->str[0] == REPLY_ACCEPT))
                return fate;
            fail(error, EX_PROTOCOL, "it did not get the headers of spam");
            return NULL;
        }
    }
    return NULL;
}

void doctor_check_milter(Findings *findings, const Endpoint *milter, bool is_trial)
{
    g_autofree char *address = endpoint_format(milter);
    int fd = doctor_socket_dial(milter);
    if (fd < 0) {
        findings_add(findings, STATUS_PROBLEM,
                     errno == EACCES ? "run `hamsift doctor` as root"
                                     : "systemctl restart hamsift, which makes the socket again",
                     "cannot connect to %s: %s", address, g_strerror(errno));
        return;
    }
    g_autoptr(Channel) channel = channel_new(fd, true);
    channel_set_timeout(channel, PATIENCE_SECONDS);
    g_autoptr(GError) error = NULL;
    const char *fate =
        send_message(channel, &error) ? receive_fate(channel, is_trial, &error) : NULL;
    if (fate)
        findings_add(findings, STATUS_OK, NULL, "a test message to %s was %s", address, fate);
    else
        findings_add(findings, STATUS_PROBLEM,
                     "look in `journalctl -u hamsift` for the cause, then restart hamsift",
                     "a test message to %s failed: %s", address, error->message);
}
