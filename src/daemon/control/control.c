#include "daemon/control/control.h"

#include "base/error.h"
#include "base/hold.h"
#include "daemon/control/request.h"
#include "daemon/control/session.h"
#include "daemon/listener.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    FAREWELL_TIME = 300 * G_TIME_SPAN_MILLISECOND,
};

struct Control {
    Filter *filter;
    int listener;
    GThread *acceptor;

    GMutex mutex; /* guards `clients` */
    GCond client_left;
    GQueue clients;
};

typedef struct Client {
    Control *control;
    int fd;
    Channel *channel;
    uid_t uid;
    bool is_trusted;
} Client;

static void leave(Client *client)
{
    Control *control = client->control;
    HOLD(&control->mutex);
    g_queue_remove(&control->clients, client);
    channel_free(client->channel);
    g_free(client);
    g_cond_signal(&control->client_left);
}

static void *serve(void *data)
{
    Client *client = data;
    session_serve(client->control->filter, client->channel, client->uid);
    leave(client);
    return NULL;
}

static bool is_trusted(Control *control, uid_t uid)
{
    if (uid_is_admin(uid))
        return true;
    g_autoptr(Policy) policy = filter_policy(control->filter);
    g_auto(Peer) peer = peer_of_uid(uid);
    return peer_is_trusted(&peer, policy);
}

/* Adds the client either way. Returns whether it is within its share. */
static bool enter(Control *control, Client *client)
{
    HOLD(&control->mutex);
    g_queue_push_tail(&control->clients, client);
    unsigned own = 0;
    unsigned logins = 0;
    for (const GList *link = control->clients.head; link; link = link->next) {
        const Client *other = link->data;
        own += other->uid == client->uid;
        logins += !other->is_trusted;
    }
    return client->is_trusted
               ? own <= CONTROL_TRUSTED_CONNECTIONS_MAX
               : own <= CONTROL_LOGIN_CONNECTIONS_MAX && logins <= CONTROL_LOGINS_CONNECTIONS_MAX;
}

static void turn_away(Client *client)
{
    g_autoptr(GError) error = NULL;
    fail(&error, EX_TEMPFAIL, "too many connections to the control socket; try again later");
    g_autoptr(json_t) reply = reply_error(error);
    metrics_count_fault(filter_metrics(client->control->filter), FAULT_CONNECTION);
    channel_set_timeout(client->channel, 0);
    if (channel_write_object(client->channel, reply, NULL))
        channel_flush(client->channel, NULL);
    leave(client);
}

static void welcome(Control *control, int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
        close(fd);
        return;
    }
    Client *client = g_new(Client, 1);
    *client =
        (Client){control, fd, channel_new(fd, false), peer.uid, is_trusted(control, peer.uid)};
    GThread *thread =
        enter(control, client) ? g_thread_try_new("control", serve, client, NULL) : NULL;
    if (thread)
        g_thread_unref(thread);
    else
        turn_away(client);
}

static void *accept_until_stopped(void *data)
{
    Control *control = data;
    for (int fd; (fd = listener_accept(control->listener)) >= 0;)
        welcome(control, fd);
    return NULL;
}

Control *control_start(Filter *filter, int listener)
{
    Control *control = g_new0(Control, 1);
    control->filter = filter;
    control->listener = listener;
    control->acceptor = g_thread_new("acceptor", accept_until_stopped, control);
    return control;
}

static void shut_down_clients(Control *control, int how)
{
    for (const GList *link = control->clients.head; link; link = link->next)
        shutdown(((Client *)link->data)->fd, how);
}

void control_stop(Control *control)
{
    shutdown(control->listener, SHUT_RDWR);
    g_thread_join(control->acceptor);
    close(control->listener);

    g_mutex_lock(&control->mutex);
    shut_down_clients(control, SHUT_RD);
    int64_t deadline = g_get_monotonic_time() + FAREWELL_TIME;
    while (control->clients.length > 0 &&
           g_cond_wait_until(&control->client_left, &control->mutex, deadline))
        continue;
    shut_down_clients(control, SHUT_RDWR);
    while (control->clients.length > 0)
        g_cond_wait(&control->client_left, &control->mutex);
    g_mutex_unlock(&control->mutex);
    g_free(control);
}
