#include "daemon/control/control.h"

#include "base/error.h"
#include "base/locking.h"
#include "daemon/control/request.h"
#include "daemon/control/session.h"
#include "daemon/listener.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    FAREWELL_TIME = 300 * G_TIME_SPAN_MILLISECOND,
};

/* Counts references, since a thread that waits for the name service may outlast control_stop. */
struct Control {
    Filter *filter;
    int listener;
    GThread *acceptor;
    Peer root; /* admins are looked up once, so that they get in whatever the name service does */
    Peer self;

    GMutex mutex; /* guards the rest, and is held by the callers of all below that do not take it */
    GCond changed;
    GQueue clients;
    GQueue enquiries;
};

typedef struct Client {
    Control *control;
    int fd;
    Peer peer;
    bool is_trusted;
} Client;

/* The connections of one uid that wait for its name. They share a thread, however many they are. */
typedef struct Enquiry {
    Control *control;
    uid_t uid;
    GQueue fds;
} Enquiry;

static void remove_client(Client *client)
{
    g_queue_remove(&client->control->clients, client);
    g_cond_signal(&client->control->changed);
    peer_clear(&client->peer);
    g_free(client);
}

static void *serve(void *data)
{
    Client *client = data;
    Channel *channel = channel_new(client->fd, false);
    session_serve(client->control->filter, channel, &client->peer);
    HOLD(&client->control->mutex);
    channel_free(channel);
    remove_client(client);
    return NULL;
}

static bool is_within_share(const Control *control, const Client *client)
{
    unsigned own = 0;
    unsigned logins = 0;
    for (const GList *link = control->clients.head; link; link = link->next) {
        const Client *other = link->data;
        own += other->peer.uid == client->peer.uid;
        logins += !other->is_trusted;
    }
    return client->is_trusted
               ? own <= CONTROL_TRUSTED_CONNECTIONS_MAX
               : own <= CONTROL_LOGIN_CONNECTIONS_MAX && logins <= CONTROL_LOGINS_CONNECTIONS_MAX;
}

static void turn_away(Control *control, int fd)
{
    g_autoptr(GError) error = NULL;
    fail(&error, EX_TEMPFAIL, "too many connections to the control socket; try again later");
    g_autoptr(json_t) reply = reply_error(error);
    metrics_count_fault(filter_metrics(control->filter), FAULT_CONNECTION);
    Channel *channel = channel_new(fd, false);
    channel_set_timeout(channel, 0);
    if (channel_write_object(channel, reply, NULL))
        channel_flush(channel, NULL);
    channel_free(channel);
}

static bool try_thread(const char *name, GThreadFunc run, void *data)
{
    GThread *thread = g_thread_try_new(name, run, data, NULL);
    if (thread)
        g_thread_unref(thread);
    return thread != NULL;
}

static void admit(Control *control, int fd, const Peer *peer)
{
    g_autoptr(Policy) policy = filter_policy(control->filter);
    Client *client = g_new(Client, 1);
    *client = (Client){control,
                       fd,
                       {peer->uid, g_strdup(peer->login), g_strdup(peer->model)},
                       peer_is_trusted(peer, policy)};
    g_queue_push_tail(&control->clients, client);
    if (is_within_share(control, client) && try_thread("control", serve, client))
        return;
    turn_away(control, fd);
    remove_client(client);
}

static void clear_control(void *data)
{
    Control *control = data;
    peer_clear(&control->root);
    peer_clear(&control->self);
}

static void *enquire(void *data)
{
    g_autofree Enquiry *enquiry = data;
    Control *control = enquiry->control;
    g_auto(Peer) peer = peer_of_uid(enquiry->uid);
    g_mutex_lock(&control->mutex);
    while (enquiry->fds.length > 0)
        admit(control, GPOINTER_TO_INT(g_queue_pop_head(&enquiry->fds)), &peer);
    g_queue_remove(&control->enquiries, enquiry);
    g_cond_signal(&control->changed);
    g_mutex_unlock(&control->mutex);
    g_atomic_rc_box_release_full(control, clear_control);
    return NULL;
}

/* Starts one if there is none. NULL if that fails. */
static Enquiry *enquiry_about(Control *control, uid_t uid)
{
    for (const GList *link = control->enquiries.head; link; link = link->next)
        if (((Enquiry *)link->data)->uid == uid)
            return link->data;
    g_autofree Enquiry *enquiry = g_new(Enquiry, 1);
    *enquiry = (Enquiry){control, .uid = uid};
    if (!try_thread("enquiry", enquire, enquiry))
        return NULL;
    g_atomic_rc_box_acquire(control);
    g_queue_push_tail(&control->enquiries, enquiry);
    return g_steal_pointer(&enquiry);
}

static void welcome(Control *control, int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
        close(fd);
        return;
    }
    HOLD(&control->mutex);
    if (uid_is_admin(peer.uid)) {
        admit(control, fd, peer.uid == 0 ? &control->root : &control->self);
        return;
    }
    Enquiry *enquiry = enquiry_about(control, peer.uid);
    if (enquiry && enquiry->fds.length < CONTROL_TRUSTED_CONNECTIONS_MAX)
        g_queue_push_tail(&enquiry->fds, GINT_TO_POINTER(fd));
    else
        turn_away(control, fd);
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
    Control *control = g_atomic_rc_box_new0(Control);
    control->filter = filter;
    control->listener = listener;
    control->root = peer_of_uid(0);
    control->self = peer_of_uid(geteuid());
    control->acceptor = g_thread_new("acceptor", accept_until_stopped, control);
    return control;
}

static void shut_down_clients(Control *control, int how)
{
    for (const GList *link = control->clients.head; link; link = link->next)
        shutdown(((Client *)link->data)->fd, how);
}

static void wait_until_empty(Control *control, const GQueue *queue)
{
    int64_t deadline = g_get_monotonic_time() + FAREWELL_TIME;
    while (queue->length > 0 && g_cond_wait_until(&control->changed, &control->mutex, deadline))
        continue;
}

void control_stop(Control *control)
{
    shutdown(control->listener, SHUT_RDWR);
    g_thread_join(control->acceptor);
    close(control->listener);

    g_mutex_lock(&control->mutex);
    wait_until_empty(control, &control->enquiries);
    for (const GList *link = control->enquiries.head; link; link = link->next)
        for (Enquiry *enquiry = link->data; enquiry->fds.length > 0;)
            close(GPOINTER_TO_INT(g_queue_pop_head(&enquiry->fds)));
    shut_down_clients(control, SHUT_RD);
    wait_until_empty(control, &control->clients);
    shut_down_clients(control, SHUT_RDWR);
    while (control->clients.length > 0)
        g_cond_wait(&control->changed, &control->mutex);
    g_mutex_unlock(&control->mutex);
    g_atomic_rc_box_release_full(control, clear_control);
}
