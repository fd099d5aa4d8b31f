#include "daemon/listener.h"

#include "base/channel.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LOCK_TRIES = 50,
    LOCK_PAUSE = 10 * G_TIME_SPAN_MILLISECOND,
    ACCEPT_PAUSE = 50 * G_TIME_SPAN_MILLISECOND, /* when out of descriptors or memory */
};

/* A failure ends the daemon, which closes the socket. */
static bool listen_on(const struct sockaddr *address, socklen_t size, int *fd)
{
    *fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return *fd >= 0 && setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(*fd, address, size) == 0 && listen(*fd, SOMAXCONN) == 0;
}

bool listener_bind(const Endpoint *endpoint, void *context)
{
    if (endpoint->family == AF_UNIX) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        g_strlcpy(address.sun_path, endpoint->name, sizeof address.sun_path);
        return listen_on((struct sockaddr *)&address, sizeof address, context);
    }
    g_autofree char *port = g_strdup_printf("%u", endpoint->port);
    struct addrinfo wanted = {.ai_family = endpoint->family, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    if (getaddrinfo(endpoint->name, port, &wanted, &found) != 0) {
        errno = EADDRNOTAVAIL;
        return false;
    }
    bool listens = listen_on(found->ai_addr, found->ai_addrlen, context);
    freeaddrinfo(found);
    return listens;
}

int listener_accept(int listener)
{
    for (;;) {
        int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (fd >= 0 || errno == EINVAL)
            return fd;
        g_usleep(ACCEPT_PAUSE);
    }
}

/* Two daemons that start together must not both find a socket stale. Anyone can hold this lock, so
 * it is not waited for for long. */
static int lock_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; fd >= 0 && i < LOCK_TRIES && flock(fd, LOCK_EX | LOCK_NB) != 0; i++)
        g_usleep(LOCK_PAUSE);
    return fd;
}

static bool clear_stale(const char *path, GError **error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return fail(error, EX_CANTCREAT, "%s exists and is not a socket", path);
    int fd = channel_dial(path);
    if (fd >= 0) {
        close(fd);
        return fail(error, EX_UNAVAILABLE, "%s is in use: is hamsiftd already running?", path);
    }
    return (errno == ECONNREFUSED && unlink(path) == 0) ||
           fail(error, EX_CANTCREAT, "cannot replace %s: %s", path, g_strerror(errno));
}

static bool bind_with_mode(const SocketSettings *settings, ListenerBind *bind_to, void *context,
                           GError **error)
{
    mode_t mask = umask(~(mode_t)settings->mode & 0777);
    bool is_bound = bind_to(&settings->endpoint, context);
    umask(mask);
    return is_bound || fail(error, errno == EADDRINUSE ? EX_UNAVAILABLE : EX_CANTCREAT,
                            "cannot listen on %s: %s", settings->address, g_strerror(errno));
}

/* Unless a group is named, the socket keeps the one that a setgid folder gives it. */
static bool hand_to(const SocketSettings *settings, Owner owner, GError **error)
{
    const char *path = settings->endpoint.name;
    struct stat status;
    if (lstat(path, &status) == 0) {
        gid_t gid = settings->group || status.st_gid == getegid() ? owner.gid : status.st_gid;
        if ((status.st_uid == owner.uid && status.st_gid == gid) ||
            lchown(path, owner.uid, gid) == 0)
            return true;
    }
    fail(error, EX_NOPERM, "cannot give %s its owner and group: %s", path, g_strerror(errno));
    unlink(path);
    return false;
}

bool listener_open(const SocketSettings *settings, Owner owner, ListenerBind *bind_to,
                   void *context, GError **error)
{
    if (settings->endpoint.family != AF_UNIX)
        return bind_with_mode(settings, bind_to, context, error);
    int lock = lock_folder(settings->endpoint.name);
    bool is_bound = clear_stale(settings->endpoint.name, error) &&
                    bind_with_mode(settings, bind_to, context, error);
    if (lock >= 0)
        close(lock);
    return is_bound && hand_to(settings, owner, error);
}
