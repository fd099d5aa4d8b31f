#include "daemon/account.h"

#include "base/error.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_user(const char *name, Owner *owner, GError **error)
{
    const struct passwd *user = getpwnam(name);
    if (!user)
        return fail(error, EX_CONFIG, "there is no user \"%s\" on this host", name);
    *owner = (Owner){user->pw_uid, user->pw_gid};
    return true;
}

static bool find_socket_owner(const SocketSettings *socket, Owner daemon, Owner *owner,
                              GError **error)
{
    Owner named = daemon;
    if (socket->owner && !find_user(socket->owner, &named, error))
        return false;
    const struct group *group = socket->group ? getgrnam(socket->group) : NULL;
    if (socket->group && !group)
        return fail(error, EX_CONFIG, "there is no group \"%s\" on this host", socket->group);
    *owner = (Owner){named.uid, group ? group->gr_gid : daemon.gid};
    return true;
}

bool account_find(const Settings *settings, Account *account, GError **error)
{
    account->daemon = (Owner){geteuid(), getegid()};
    if (geteuid() == 0 && !settings->user)
        return fail(error, EX_CONFIG,
                    "refusing to read mail as root: name an unprivileged user, as in "
                    "user = \"hamsift\";");
    if (geteuid() == 0 && !find_user(settings->user, &account->daemon, error))
        return false;
    return find_socket_owner(&settings->milter, account->daemon, &account->milter_socket, error) &&
           find_socket_owner(&settings->control, account->daemon, &account->control_socket, error);
}

void account_make_folder(const Account *account, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *parent = g_path_get_dirname(folder);
    mode_t mask = umask(0);
    if (g_mkdir_with_parents(parent, 0755) == 0 && mkdir(folder, 0755) == 0 &&
        lchown(folder, account->daemon.uid, account->daemon.gid) != 0)
        g_warning("%s: %s", folder, g_strerror(errno));
    umask(mask);
}

bool account_enter(const Settings *settings, const Account *account, GError **error)
{
    uid_t uid = account->daemon.uid;
    gid_t gid = account->daemon.gid;
    if (uid == 0)
        g_warning("reading mail as root, because the setting \"user\" says so");
    else if (geteuid() == 0 && (initgroups(settings->user, gid) != 0 ||
                                setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0))
        return fail(error, EX_OSERR, "cannot become %s: %s", settings->user, g_strerror(errno));
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 ||
           fail(error, EX_OSERR, "cannot give up new privileges: %s", g_strerror(errno));
}
