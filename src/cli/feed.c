#include "cli/feed.h"

#include "base/error.h"
#include "base/mail_files.h"
#include "base/protocol.h"
#include "cli/mailboxes/folder_role.h"
#include "cli/output.h"

#include <unistd.h>

enum {
    UNANSWERED_MAX = 8192,
    REPLY_SECONDS = 300,
    LINKS_MAX = 4,
    /* The daemon drops a silent connection, so we reconnect after a pause this long. */
    PAUSE_MAX = PROTOCOL_TIMEOUT_SECONDS / 3 * G_TIME_SPAN_SECOND,
};

typedef struct Link {
    Channel *channel;
    int64_t silent_since; /* time of the last message, plus time spent waiting for replies */
} Link;

struct Feed {
    const Invocation *invocation;
    json_t *request;
    FeedReply on_reply;
    void *context;
    const char *progress;

    Link links[LINKS_MAX]; /* messages take them in turn */
    size_t link_count;
    GQueue unanswered; /* the names of the messages */
    size_t answered;
    size_t scored_max;
    MailFileSkips skips;
    int exit_code;
    GError *error;
};

Feed *feed_new(const Invocation *invocation, json_t *request, FeedReply on_reply, void *context)
{
    Feed *feed = g_new(Feed, 1);
    *feed = (Feed){
        invocation, request, on_reply, context, "done", .link_count = 1, .scored_max = G_MAXSIZE};
    return feed;
}

void feed_use_all_cores(Feed *feed)
{
    feed->link_count = MIN(g_get_num_processors(), LINKS_MAX);
}

void feed_score_only(Feed *feed, size_t count)
{
    feed->scored_max = count;
}

void feed_describe_progress(Feed *feed, const char *what)
{
    feed->progress = what;
}

static Link *link_for_reply(Feed *feed)
{
    return &feed->links[feed->answered % feed->link_count];
}

static Link *link_for_request(Feed *feed)
{
    return &feed->links[(feed->answered + feed->unanswered.length) % feed->link_count];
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
    Link *link = link_for_reply(feed);
    channel_set_timeout(link->channel, REPLY_SECONDS);
    int64_t start = g_get_monotonic_time();
    g_autoptr(json_t) line = client_receive(link->channel, &has_more, &error);
    link->silent_since += g_get_monotonic_time() - start;
    if (line)
        feed->on_reply(feed->context, name, line);
    else
        take_error(feed, name, error);
    if (!has_more) {
        g_free(g_queue_pop_head(&feed->unanswered));
        progress_show(++feed->answered, feed->progress);
    }
}

static void receive_down_to(Feed *feed, size_t unanswered)
{
    while (
        !feed->error && feed->unanswered.length > 0 &&
        (feed->unanswered.length > unanswered || channel_has_line(link_for_reply(feed)->channel)))
        receive(feed);
}

/* The link for the next request, or NULL once the feed has ended. */
static Link *connect_if_needed(Feed *feed)
{
    Link *link = link_for_request(feed);
    if (link->channel && g_get_monotonic_time() - link->silent_since > PAUSE_MAX) {
        receive_down_to(feed, 0);
        g_clear_pointer(&link->channel, channel_free);
    }
    if (!link->channel && !feed->error)
        link->channel = client_connect(feed->invocation, &feed->error);
    return feed->error ? NULL : link;
}

bool feed_send(Feed *feed, const char *name, const char *bytes, size_t size)
{
    Link *link = connect_if_needed(feed);
    if (!link)
        return false;
    GError *error = NULL;
    channel_set_timeout(link->channel, REPLY_SECONDS);
    if (feed->answered + feed->unanswered.length == feed->scored_max)
        json_object_set_new(feed->request, "unscored", json_true());
    if (client_send(link->channel, feed->request, bytes, size, &error))
        g_queue_push_tail(&feed->unanswered, g_strdup(name));
    else
        take_error(feed, name, error);
    /* Nothing may sit in the buffer through a pause. A failure shows at the next read. */
    channel_flush(link->channel, NULL);
    json_object_set_new(feed->request, "bulk", json_true());
    link->silent_since = g_get_monotonic_time();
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
    if (g_str_equal(feed->invocation->command, "ham"))
        feed->skips.is_junk_or_trash = folder_file_is_junk_or_trash;
    MailFileVisitor visitor = {visit, skip, feed, for_learning ? &feed->skips : NULL};
    if (!*paths) {
        if (isatty(STDIN_FILENO))
            complain("reading a message from the terminal; end it with Ctrl-D");
        mail_files_walk("-", &visitor);
    }
    while (*paths && mail_files_walk(*paths, &visitor))
        paths++;
    if (!feed->links[0].channel && !feed->error && feed->exit_code == EX_OK &&
        feed->skips.deleted == 0)
        complain("found no messages");
}

/* Asks before the last replies are in, so that the refits start at once. */
static void settle(Feed *feed)
{
    const Link *link = connect_if_needed(feed);
    g_autoptr(json_t) request = client_request(feed->invocation, "settle");
    if (!link || !client_send(link->channel, request, NULL, 0, &feed->error))
        return;
    channel_flush(link->channel, NULL);
    receive_down_to(feed, 0);
    bool has_more;
    channel_set_timeout(link->channel, G_MAXINT / 1000);
    if (!feed->error)
        json_decref(client_receive(link->channel, &has_more, &feed->error));
}

int feed_finish(Feed *feed, bool settles, GError **error)
{
    bool was_bulk = feed->answered + feed->unanswered.length > 1 || feed->invocation->attached;
    if (settles && was_bulk)
        settle(feed);
    receive_down_to(feed, 0);
    progress_clear();
    if (feed->skips.deleted > 0)
        complain("skipped %zu %s marked as deleted", feed->skips.deleted,
                 feed->skips.deleted == 1 ? "message that is" : "messages that are");
    int exit_code = feed->exit_code;
    if (feed->error)
        g_propagate_error(error, feed->error);
    for (size_t i = 0; i < feed->link_count; i++)
        g_clear_pointer(&feed->links[i].channel, channel_free);
    g_queue_clear_full(&feed->unanswered, g_free);
    json_decref(feed->request);
    g_free(feed);
    return exit_code;
}
