/* The replies to one connection's reports. A client may send many reports before it reads a reply.
 * Each is answered, in order, once it is durable. */
#pragma once

#include "daemon/control/request.h"

ReplyQueue *reply_queue_new(Filter *filter, const Peer *peer, Channel *channel);

/* Waits for the reports that are under way, but does not answer them. */
void reply_queue_free(ReplyQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplyQueue, reply_queue_free)

/* Submits a report of the request's, and takes what `feedback` holds. With `is_part`, more lines of
 * the same reply will follow. */
void reply_queue_submit(Request *request, Feedback feedback, bool is_part);

bool reply_queue_is_empty(const ReplyQueue *queue);

/* Waits for each report and writes its reply. Returns false if the client is gone. */
bool reply_queue_answer_all(ReplyQueue *queue);
