#include "daemon/listener.h"

#include "base/channel.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { LOCK_TRIES = 50, LOCK_PAUSE_MICROSECONDS = 10000 };

int listener_bind_unix(const Endpoint *endpoint)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, endpoint->name, sizeof address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 ||
        (bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* Two daemons that start together must not both find a socket stale. Anyone can hold this lock, so
 * it is not waited for for long. */
static int lock_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; fd >= 0 && i < LOCK_TRIES && flock(fd, LOCK_EX | LOCK_NB) != 0; i++)
        g_usleep(LOCK_PAUSE_MICROSECONDS);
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

static int bind_with_mode(const SocketSettings *settings, ListenerBind bind_to, GError **error)
{
    mode_t mask = umask(~(mode_t)settings->mode & 0777);
    int fd = bind_to(&settings->endpoint);
    int cause = errno;
    umask(mask);
    if (fd < 0)
        fail(error, cause == EADDRINUSE ? EX_UNAVAILABLE : EX_CANTCREAT, "cannot listen on %s: %s",
             settings->address, cause ? g_strerror(cause) : "no such address");
    return fd;
}

int listener_open(const SocketSettings *settings, Owner owner, ListenerBind bind_to, GError **error)
{
    if (settings->endpoint.family != AF_UNIX)
        return bind_with_mode(settings, bind_to, error);
    const char *path = settings->endpoint.name;
    int lock = lock_folder(path);
    int fd = clear_stale(path, error) ? bind_with_mode(settings, bind_to, error) : -1;
    if (lock >= 0)
        close(lock);
    /* Unless a group is named, the socket keeps the one that a setgid folder gives it. */
    struct stat status;
    if (fd < 0 || lstat(path, &status) != 0)
        return fd;
    gid_t gid = settings->group || status.st_gid == getegid() ? owner.gid : status.st_gid;
    if ((status.st_uid == owner.uid && status.st_gid == gid) || lchown(path, owner.uid, gid) == 0)
        return fd;
    fail(error, EX_NOPERM, "cannot give %s its owner and group: %s", path, g_strerror(errno));
    listener_unlink(settings);
    close(fd);
    return -1;
}

void listener_unlink(const SocketSettings *settings)
{
    if (settings->endpoint.family == AF_UNIX)
        unlink(settings->endpoint.name);
}
