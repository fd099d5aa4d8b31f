#include "cli/doctor/socket_access.h"

#include "base/channel.h"
#include "cli/same_file.h"

#include <errno.h>
#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_TRY = 255 };

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, freeaddrinfo)

/* NULL for an unknown host. Without a `host`, the addresses that stand for every interface. */
static Addresses *look_up(const char *host, unsigned port, int family)
{
    g_autofree char *service = g_strdup_printf("%u", port);
    Addresses hints = {.ai_flags = AI_PASSIVE, .ai_family = family, .ai_socktype = SOCK_STREAM};
    Addresses *found = NULL;
    return getaddrinfo(host, service, &hints, &found) == 0 ? found : NULL;
}

int doctor_socket_dial(const Endpoint *milter)
{
    if (milter->family == AF_UNIX)
        return channel_dial(milter->name);
    g_autoptr(Addresses) address = look_up(milter->name, milter->port, milter->family);
    errno = EHOSTUNREACH;
    return address ? channel_dial_address(address->ai_addr, address->ai_addrlen) : -1;
}

static bool includes(const Addresses *list, const Addresses *address)
{
    for (; list; list = list->ai_next)
        if (list->ai_addrlen == address->ai_addrlen &&
            memcmp(list->ai_addr, address->ai_addr, list->ai_addrlen) == 0)
            return true;
    return false;
}

bool doctor_socket_is_at(const char *path, const Endpoint *milter)
{
    return milter->family == AF_UNIX && is_same_file(path, milter->name);
}

bool doctor_socket_is_same(const Endpoint *named, const Endpoint *milter)
{
    if (named->family == AF_UNIX || milter->family == AF_UNIX)
        return named->family == AF_UNIX && doctor_socket_is_at(named->name, milter);
    g_autoptr(Addresses) listening = look_up(milter->name, milter->port, milter->family);
    g_autoptr(Addresses) everywhere = look_up(NULL, named->port, milter->family);
    g_autoptr(Addresses) targets = look_up(named->name, named->port, AF_UNSPEC);
    return listening && (includes(targets, listening) || includes(everywhere, listening));
}

static int become_and_try(const Visitor *visitor, const char *path)
{
    const struct passwd *user = getpwnam(visitor->login);
    if (!user || initgroups(visitor->login, user->pw_gid) != 0 || chdir(visitor->folder) != 0 ||
        (visitor->is_chrooted && chroot(".") != 0) || setgid(user->pw_gid) != 0 ||
        setuid(user->pw_uid) != 0)
        return CANNOT_TRY;
    return access(path, W_OK) == 0 ? 0 : errno;
}

int doctor_socket_try_as(const Visitor *visitor, const char *path)
{
    pid_t child = fork();
    if (child == 0)
        _exit(become_and_try(visitor, path));
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
        return -1;
    return WEXITSTATUS(status) == CANNOT_TRY ? -1 : WEXITSTATUS(status);
}

char *doctor_socket_permission_fix(const char *login, const Endpoint *milter)
{
    struct stat status;
    const struct group *group = stat(milter->name, &status) == 0 ? getgrgid(status.st_gid) : NULL;
    if (!group || group->gr_gid == 0 || !(status.st_mode & S_IWGRP))
        return g_strdup_printf("in hamsift.conf, set milter.mode to \"0660\" and milter.group to a "
                               "group that %s is in, then restart hamsift",
                               login);
    if (g_strv_contains((const char *const *)group->gr_mem, login))
        return g_strdup_printf("let the group %s enter each folder above the socket",
                               group->gr_name);
    return g_strdup_printf("usermod --append --groups %s %s, let that group enter each folder "
                           "above the socket, and reload the mail server",
                           group->gr_name, login);
}
