#include "daemon/sockets.h"

#include "daemon/listener.h"
#include "daemon/milter/milter.h"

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

bool sockets_open(Sockets *sockets, const Settings *settings, const Account *account,
                  GError **error)
{
    *sockets = (Sockets){.control = -1, .tcp = -1};
    account_make_folder(account, settings->control.endpoint.name);
    if (!listener_open(&settings->control, account->control_socket, listener_bind,
                       &sockets->control, error))
        return false;
    sockets->control_path = settings->control.endpoint.name;
    if (open_milter(sockets, settings, account, error))
        return true;
    sockets_withdraw(sockets);
    return false;
}

void sockets_withdraw(Sockets *sockets)
{
    unlink(sockets->control_path);
    if (sockets->milter_path)
        unlink(sockets->milter_path);
    g_clear_pointer(&sockets->milter_path, g_free);
}
