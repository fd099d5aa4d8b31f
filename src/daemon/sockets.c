#include "daemon/sockets.h"

#include "base/protocol.h"
#include "daemon/listener.h"
#include "daemon/milter/milter.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool open_milter(Sockets *sockets, const Settings *settings, const Account *account,
                        GError **error)
{
    SocketSettings inner = settings->milter;
    Owner owner = account->milter_socket;
    g_autofree char *private_path = NULL;
    if (settings->milter.endpoint.family != AF_UNIX) {
        if (!listener_open(&settings->milter, owner, listener_bind, &sockets->tcp, error))
            return false;
        private_path = g_strconcat(settings->control.endpoint.name, "-m", NULL);
        inner =
            (SocketSettings){private_path, .mode = 0600, .endpoint = {AF_UNIX, private_path, 0}};
        owner = account->daemon;
    }
    account_make_folder(account, inner.endpoint.name);
    if (!listener_open(&inner, owner, milter_bind, NULL, error))
        return false;
    sockets->milter_path = g_strdup(inner.endpoint.name);
    return true;
}

/* The commands that systemd runs, such as `hamsift reload`, do not read the configuration. A link
 * in the unit's own folder, which systemd empties at each stop, leads them to a socket that was
 * moved. */
static char *link_from_usual_place(const char *path)
{
    const char *folder = g_getenv("RUNTIME_DIRECTORY");
    if (!folder)
        return NULL;
    g_autofree char *name = g_path_get_basename(CONTROL_SOCKET_DEFAULT);
    g_autofree char *link = g_strdup_printf("%.*s/%s", (int)strcspn(folder, ":"), folder, name);
    g_autofree char *target = g_canonicalize_filename(path, NULL);
    return symlink(target, link) == 0 ? g_steal_pointer(&link) : NULL;
}

bool sockets_open(Sockets *sockets, const Settings *settings, const Account *account,
                  GError **error)
{
    *sockets = (Sockets){.control = -1, .tcp = -1};
    account_make_folder(account, settings->control.endpoint.name);
    if (!listener_open(&settings->control, account->control_socket, listener_bind,
                       &sockets->control, error))
        return false;
    sockets->control_path = settings->control.endpoint.name;
    if (!open_milter(sockets, settings, account, error)) {
        sockets_withdraw(sockets);
        return false;
    }
    sockets->control_link = link_from_usual_place(sockets->control_path);
    return true;
}

void sockets_withdraw(Sockets *sockets)
{
    unlink(sockets->control_path);
    if (sockets->milter_path)
        unlink(sockets->milter_path);
    if (sockets->control_link)
        unlink(sockets->control_link);
    g_clear_pointer(&sockets->milter_path, g_free);
    g_clear_pointer(&sockets->control_link, g_free);
}
