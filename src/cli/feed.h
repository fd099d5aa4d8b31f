/* Sends many messages under one request, without waiting for each reply. A message that is refused
 * is named on standard error, and the rest go on; any other failure ends the feed. */
#pragma once

#include "cli/client.h"

typedef struct Feed Feed;

/* Gets each line of each reply, in order, with the name of its message. */
typedef void (*FeedReply)(void *context, const char *name, json_t *line);

/* Takes ownership of `request`. The feed connects when it gets its first message, and marks each
 * later one as "bulk" (docs/protocol.md). */
Feed *feed_new(const Invocation *invocation, json_t *request, FeedReply on_reply, void *context);

/* Spreads the messages over several connections, which the daemon serves side by side. Only for
 * requests that change nothing, and before the first message. */
void feed_use_all_cores(Feed *feed);

/* Marks the messages after the first `count` as "unscored". */
void feed_score_only(Feed *feed, size_t count);

/* What follows the number of replies in the line of progress, in place of "done". It must last as
 * long as the feed. */
void feed_describe_progress(Feed *feed, const char *what);

/* Returns false once the feed has ended. */
bool feed_send(Feed *feed, const char *name, const char *bytes, size_t size);

/* Sends every message in the invocation's paths, or on standard input. With `for_learning`, it
 * refuses what does not look like mail, and skips mail that is marked as deleted. */
void feed_send_paths(Feed *feed, bool for_learning);

/* Waits for the replies and, with `settles`, for the refits that the reports cause. Frees the feed.
 * Returns the exit code for what was skipped, or sets `error` to what ended the feed. */
int feed_finish(Feed *feed, bool settles, GError **error);
