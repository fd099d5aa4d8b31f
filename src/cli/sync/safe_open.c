#include "cli/sync/safe_open.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <stdbool.h>
#include <unistd.h>

enum { LINKS_MAX = 8 }; /* that lead to each other; this bounds the recursion */

static int refuse(int fd, int cause)
{
    if (fd >= 0)
        close(fd);
    errno = cause;
    return -1;
}

static int walk(int start, const char *path, int links_left);

/* `link` is the link itself, so it cannot be swapped between the check and the use. */
static int follow(int folder, int link, uid_t owner, int links_left)
{
    char target[PATH_MAX] = "";
    if (links_left == 0)
        return refuse(-1, ELOOP);
    if (readlinkat(link, "", target, sizeof target - 1) < 0)
        return -1;
    int fd = walk(folder, target, links_left - 1);
    struct stat status;
    if (fd < 0 || owner == 0 || owner == geteuid() ||
        (fstat(fd, &status) == 0 && status.st_uid == owner))
        return fd;
    return refuse(fd, EPERM);
}

/* Gives an O_PATH descriptor. */
static int walk(int start, const char *path, int links_left)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    int fd = openat(start, *path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
    for (char **name = names; *name && fd >= 0; name++) {
        int next = openat(fd, **name ? *name : ".", O_PATH | O_NOFOLLOW | O_CLOEXEC);
        struct stat status;
        if (next >= 0 && fstat(next, &status) == 0 && S_ISLNK(status.st_mode)) {
            int link = next;
            next = follow(fd, link, status.st_uid, links_left);
            refuse(link, errno);
        }
        refuse(fd, errno);
        fd = next;
    }
    return fd;
}

static int open_folder(int start, const char *path, int links_left)
{
    int found = walk(start, path, links_left);
    int fd = found < 0 ? -1 : openat(found, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    refuse(found, errno);
    return fd;
}

int safe_open_folder(const char *path)
{
    return *path ? open_folder(AT_FDCWD, path, LINKS_MAX) : refuse(-1, ENOENT);
}

int safe_open_below(int top, const char *path)
{
    return open_folder(top, path, 0);
}

int safe_open_file(int folder, const char *name, struct stat *status)
{
    int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = openat(folder, name, flags | O_NOATIME);
    if (fd < 0 && errno == EPERM) /* O_NOATIME is for root and the file's owner */
        fd = openat(folder, name, flags);
    struct stat around;
    if (fd < 0 || fstat(fd, status) != 0 || fstat(folder, &around) != 0)
        return refuse(fd, errno);
    if (!S_ISREG(status->st_mode))
        return refuse(fd, EINVAL);
    return status->st_nlink > 1 && status->st_uid != around.st_uid ? refuse(fd, EPERM) : fd;
}
