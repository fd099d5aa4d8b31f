#include "daemon/milter/relay.h"

#include "base/channel.h"
#include "daemon/listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIECE_SIZE = 64 * 1024, SEND_SECONDS = 300 };

struct Relay {
    int listener;
    char *target;
    int max_connections;
    GThread *acceptor;
};

typedef struct Link {
    int outer; /* to the MTA */
    int inner;
} Link;

static atomic_int open_links; /* they outlive the relay */

static void set_tcp_option(int fd, int option)
{
    setsockopt(fd, IPPROTO_TCP, option, &(int){1}, sizeof(int));
}

static bool pass_on(int from, int to, char *piece)
{
    ssize_t size = recv(from, piece, PIECE_SIZE, 0);
    return size > 0 && send(to, piece, (size_t)size, MSG_NOSIGNAL) == size;
}

static void link_free(Link *link)
{
    close(link->outer);
    if (link->inner >= 0)
        close(link->inner);
    g_free(link);
    open_links--;
}

static void *carry(void *data)
{
    Link *link = data;
    g_autofree char *piece = g_malloc(PIECE_SIZE);
    struct pollfd ends[] = {{link->outer, POLLIN, 0}, {link->inner, POLLIN, 0}};
    struct timeval patience = {.tv_sec = SEND_SECONDS};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        setsockopt(ends[i].fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    set_tcp_option(link->outer, TCP_NODELAY);
    for (bool is_open = true; is_open;) {
        set_tcp_option(link->outer, TCP_QUICKACK); /* the kernel drops it as it sees fit */
        if (poll(ends, G_N_ELEMENTS(ends), -1) > 0)
            is_open = ends[1].revents ? pass_on(link->inner, link->outer, piece)
                                      : pass_on(link->outer, link->inner, piece);
    }
    link_free(link);
    return NULL;
}

static void *accept_until_stopped(void *data)
{
    const Relay *relay = data;
    for (int fd; (fd = listener_accept(relay->listener)) >= 0;) {
        Link *link = g_new(Link, 1);
        *link =
            (Link){fd, ++open_links <= relay->max_connections ? channel_dial(relay->target) : -1};
        GThread *thread = link->inner >= 0 ? g_thread_try_new("relay", carry, link, NULL) : NULL;
        if (thread) {
            g_thread_unref(thread);
        } else {
            g_warning("refused a milter connection: %d are open", open_links - 1);
            link_free(link);
        }
    }
    return NULL;
}

Relay *relay_start(int listener, const char *target, int max_connections)
{
    Relay *relay = g_new(Relay, 1);
    *relay = (Relay){listener, g_strdup(target), max_connections, NULL};
    relay->acceptor = g_thread_new("relay", accept_until_stopped, relay);
    return relay;
}

void relay_stop(Relay *relay)
{
    shutdown(relay->listener, SHUT_RDWR);
    g_thread_join(relay->acceptor);
    close(relay->listener);
    g_free(relay->target);
    g_free(relay);
}
