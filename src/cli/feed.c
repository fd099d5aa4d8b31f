#include "cli/feed.h"

#include "base/error.h"
#include "base/mail_files.h"
#include "base/protocol.h"
#include "cli/output.h"

#include <unistd.h>

enum {
    UNANSWERED_MAX = 8192,
    REPLY_SECONDS = 300,
    /* The daemon drops a silent connection, so we reconnect after a pause this long. */
    PAUSE_MAX = PROTOCOL_TIMEOUT_SECONDS / 3 * G_TIME_SPAN_SECOND,
};

struct Feed {
    const Invocation *invocation;
    json_t *request;
    FeedReply on_reply;
    void *context;

    Channel *channel;
    int64_t silent_since; /* time of the last message, plus time spent waiting for replies */
    GQueue unanswered;    /* the names of the messages */
    size_t answered;
    MailFileSkips skips;
    int exit_code;
    GError *error;
};

Feed *feed_new(const Invocation *invocation, json_t *request, FeedReply on_reply, void *context)
{
    Feed *feed = g_new(Feed, 1);
    *feed = (Feed){invocation, request, on_reply, .context = context};
    return feed;
}

static void skip(void *context, const GError *error)
{
    Feed *feed = context;
    complain("%s", error->message);
    feed->exit_code = error->code;
}

/* Takes `error`. */
static void take_error(Feed *feed, const char *name, GError *error)
{
    if (error->code != EX_DATAERR) {
        feed->error = error;
        return;
    }
    g_prefix_error(&error, "%s: ", name);
    skip(feed, error);
    g_error_free(error);
}

static void receive(Feed *feed)
{
    const char *name = g_queue_peek_head(&feed->unanswered);
    GError *error = NULL;
    bool has_more;
    channel_set_timeout(feed->channel, REPLY_SECONDS);
    int64_t start = g_get_monotonic_time();
    g_autoptr(json_t) line = client_receive(feed->channel, &has_more, &error);
    feed->silent_since += g_get_monotonic_time() - start;
    if (line)
        feed->on_reply(feed->context, name, line);
    else
        take_error(feed, name, error);
    if (!has_more) {
        g_free(g_queue_pop_head(&feed->unanswered));
        progress_show(++feed->answered, "done");
    }
}

static void receive_down_to(Feed *feed, size_t unanswered)
{
    while (!feed->error && feed->unanswered.length > 0 &&
           (feed->unanswered.length > unanswered || channel_has_line(feed->channel)))
        receive(feed);
}

static bool connect_if_needed(Feed *feed)
{
    if (feed->channel && g_get_monotonic_time() - feed->silent_since > PAUSE_MAX) {
        receive_down_to(feed, 0);
        g_clear_pointer(&feed->channel, channel_free);
    }
    if (!feed->channel && !feed->error)
        feed->channel = client_connect(feed->invocation, &feed->error);
    return !feed->error;
}

bool feed_send(Feed *feed, const char *name, const char *bytes, size_t size)
{
    if (!connect_if_needed(feed))
        return false;
    GError *error = NULL;
    channel_set_timeout(feed->channel, REPLY_SECONDS);
    if (client_send(feed->channel, feed->request, bytes, size, &error))
        g_queue_push_tail(&feed->unanswered, g_strdup(name));
    else
        take_error(feed, name, error);
    /* Nothing may sit in the buffer through a pause. A failure shows at the next read. */
    channel_flush(feed->channel, NULL);
    json_object_set_new(feed->request, "bulk", json_true());
    feed->silent_since = g_get_monotonic_time();
    receive_down_to(feed, UNANSWERED_MAX); /* printing a reply can pause, too */
    return !feed->error;
}

static bool visit(void *feed, const char *name, const char *bytes, size_t size)
{
    return feed_send(feed, name, bytes, size);
}

void feed_send_paths(Feed *feed, bool for_learning)
{
    char **paths = feed->invocation->arguments;
    MailFileVisitor visitor = {visit, skip, feed, for_learning ? &feed->skips : NULL};
    if (!*paths) {
        if (isatty(STDIN_FILENO))
            complain("reading a message from the terminal; end it with Ctrl-D");
        mail_files_walk("-", &visitor);
    }
    while (*paths && mail_files_walk(*paths, &visitor))
        paths++;
    if (!feed->channel && !feed->error && feed->exit_code == EX_OK && feed->skips.deleted == 0)
        complain("found no messages");
}

static void settle(Feed *feed)
{
    g_autoptr(json_t) request = client_request(feed->invocation, "settle");
    bool has_more;
    channel_set_timeout(feed->channel, G_MAXINT / 1000);
    if (client_send(feed->channel, request, NULL, 0, &feed->error))
        json_decref(client_receive(feed->channel, &has_more, &feed->error));
}

int feed_finish(Feed *feed, bool settles, GError **error)
{
    receive_down_to(feed, 0);
    bool was_bulk = feed->answered > 1 || feed->invocation->attached;
    if (settles && was_bulk && connect_if_needed(feed))
        settle(feed);
    progress_clear();
    if (feed->skips.deleted > 0)
        complain("skipped %zu %s marked as deleted", feed->skips.deleted,
                 feed->skips.deleted == 1 ? "message that is" : "messages that are");
    int exit_code = feed->exit_code;
    if (feed->error)
        g_propagate_error(error, feed->error);
    g_clear_pointer(&feed->channel, channel_free);
    g_queue_clear_full(&feed->unanswered, g_free);
    json_decref(feed->request);
    g_free(feed);
    return exit_code;
}
