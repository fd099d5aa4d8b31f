/* One request on the control socket, once it has been let in. */
#pragma once

#include "base/channel.h"
#include "daemon/control/access.h"
#include "filter/filter.h"
#include "filter/ruling.h"
#include "mime/mail.h"

typedef struct ReplyQueue ReplyQueue;

typedef struct Request {
    Filter *filter;
    const Peer *peer;
    Channel *channel;
    ReplyQueue *replies; /* to this connection's reports that await their commit */

    Policy *policy;
    json_t *fields;
    char *model;     /* NULL for all, or for a command that names none */
    size_t unread;   /* bytes that follow the line */
    bool is_broken;  /* the connection can carry no further request */
    bool is_listing; /* it carries no message, and its reply has several lines */
} Request;

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

bool request_flag(const Request *request, const char *name);

/* NULL unless the field is a string. */
const char *request_text(const Request *request, const char *name);

/* Passes the bytes that follow the line to `feed`, piece by piece; with NULL, skips them. */
bool request_read(Request *request, void (*feed)(void *context, const char *bytes, size_t size),
                  void *context, GError **error);

/* Those bytes in one piece; or NULL. The caller first checks that they are not too many. */
GString *request_read_all(Request *request, GError **error);

/* Those bytes as a message; or NULL. */
Mail *request_read_mail(Request *request, GError **error);

/* Whether the peer may add to the database. Once its disk is nearly full, only trusted peers may.
 */
bool request_has_room(const Request *request, GError **error);

/* Starts the time that the client has to take the next piece of the reply. A listing, such as an
 * export, has no limit, because its reader may be a person with a pager. */
void request_time_reply(Request *request);

/* Sends a line that is not the reply's last. Takes `line`. */
bool request_send_part(Request *request, json_t *line, GError **error);

/* Pieces that several replies share. */
json_t *reply_error(const GError *error);
json_t *reply_model_name(const char *model); /* null for the site's */
json_t *reply_time(int64_t microseconds);    /* null for 0 */
json_t *reply_ruling(const Ruling *ruling);
json_t *reply_lines(const GPtrArray *lines);
