/* What both ends of the control socket agree on. docs/protocol.md describes the whole. */
#pragma once

#define CONTROL_SOCKET_DEFAULT "/run/hamsift/control.sock"

/* The recipient of the test message of `hamsift doctor`, which is not counted. */
#define PROTOCOL_DOCTOR_ADDRESS "hamsift-doctor@hamsift.invalid"

enum {
    PROTOCOL_VERSION = 1,
    PROTOCOL_REQUEST_MAX = 4096,              /* bytes in a request's line */
    PROTOCOL_REPLY_MAX = 16 * 1024 * 1024,    /* bytes in a reply's line */
    PROTOCOL_MESSAGE_MAX = 256 * 1024 * 1024, /* bytes after a request's line */
    PROTOCOL_EXPORT_LINE_MAX = 512 * 1024,    /* bytes in one line of an export */
    PROTOCOL_TIMEOUT_SECONDS = 30, /* for a client to send a request, or to read a reply */
    PROTOCOL_DAYS_MAX = 400,       /* for which the counts of verdicts and corrections are kept */
};

/* The first line of an export is {"format": EXPORT_FORMAT, "version": EXPORT_VERSION}. */
#define EXPORT_FORMAT "hamsift-ledger"
enum { EXPORT_VERSION = 2 };
