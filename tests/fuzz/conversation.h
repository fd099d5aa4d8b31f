/* One connection to a real filter, whose database is empty before each. */
#pragma once

#include "daemon/control/session.h"
#include "model/model_info.h"
#include "model/verify.h"
#include "scratch.h"

#include <sys/socket.h>
#include <unistd.h>

static Filter *filter;

static inline void drop_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                             const char *message G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

static inline void stop_filter(void)
{
    filter_stop(filter);
}

static inline void start_filter(void)
{
    make_scratch();
    g_log_set_handler(NULL, G_LOG_LEVEL_MESSAGE | G_LOG_LEVEL_WARNING, drop_line, NULL);
    g_autofree char *text = g_strdup_printf(
        "database = \"%s/db\"; users = { train_site = [\"@example.org\"]; };\n", scratch);
    g_autofree char *path = write_scratch("conf", text);
    g_autoptr(Policy) policy = policy_load(path, NULL);
    filter = filter_start(path, policy, NULL);
    atexit(stop_filter);
}

static inline void *read_replies(void *fd)
{
    GString *replies = g_string_new("");
    char piece[4096];
    for (ssize_t got; (got = read(*(int *)fd, piece, sizeof piece)) > 0;)
        g_string_append_len(replies, piece, got);
    return replies;
}

/* Returns all that the daemon answered. What does not fit the socket's buffer is not sent. */
static inline GString *converse(uid_t uid, const void *bytes, size_t size)
{
    if (!filter)
        start_filter();
    int ends[2];
    g_assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    g_assert(send(ends[0], bytes, size, MSG_DONTWAIT) >= 0);
    shutdown(ends[0], SHUT_WR);
    GThread *reader = g_thread_new("reader", read_replies, &ends[0]);
    Channel *channel = channel_new(ends[1], false);
    g_auto(Peer) peer = peer_of_uid(uid);
    session_serve(filter, channel, &peer);
    channel_free(channel);
    GString *replies = g_thread_join(reader);
    close(ends[0]);
    return replies;
}

/* The counts must equal the ledger. Returns the names of the models that there were. */
static inline GPtrArray *verify_and_erase(void)
{
    g_auto(Verification) verification = {0};
    g_assert(verify_models(filter_models(filter), false, &verification, NULL) &&
             verification.problems->len == 0);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) list = model_info_list(filter_models(filter), NULL);
    for (guint i = 0; i < list->len; i++) {
        const char *name = g_array_index(list, ModelInfo, i).name;
        int64_t erased;
        g_assert(learning_reset(filter_models(filter), name, &erased, NULL));
        g_ptr_array_add(names, g_strdup(name));
    }
    return names;
}
