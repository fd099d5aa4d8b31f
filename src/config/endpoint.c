#include "config/endpoint.h"

#include "base/error.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Moves `text` past `scheme`, if it starts with that. */
static bool skip(const char **text, const char *scheme)
{
    bool is_there = g_ascii_strncasecmp(*text, scheme, strlen(scheme)) == 0;
    *text += is_there ? strlen(scheme) : 0;
    return is_there;
}

static bool parse_path(const char *path, Endpoint *endpoint, GError **error)
{
    size_t room = sizeof((struct sockaddr_un){0}.sun_path) - 1;
    if (!*path || strlen(path) > room)
        return fail(error, EX_CONFIG, "a socket's path must have from 1 to %zu bytes", room);
    *endpoint = (Endpoint){.family = AF_UNIX, .name = g_strdup(path)};
    return true;
}

static bool parse_tcp(const char *text, int family, Endpoint *endpoint, GError **error)
{
    g_autofree char *copy = g_strdup(text);
    char *port = copy;
    char *host = NULL;
    char *split = strchr(copy, '@');
    if (split) {
        host = split + 1;
    } else if ((split = strrchr(copy, ':'))) {
        host = copy;
        port = split + 1;
    }
    if (split)
        *split = '\0';
    guint64 number;
    if (!g_ascii_string_to_unsigned(port, 10, 1, G_MAXUINT16, &number, NULL))
        return fail(error, EX_CONFIG, "\"%s\" is not a port from 1 to 65535", port);
    if (host)
        g_strstrip(g_strdelimit(host, "[]", ' '));
    if (!host || !*host)
        host = family == AF_INET ? "127.0.0.1" : "::1";
    *endpoint = (Endpoint){strchr(host, ':') ? AF_INET6 : family, g_strdup(host), (unsigned)number};
    return true;
}

bool endpoint_parse(const char *text, Endpoint *endpoint, GError **error)
{
    if (skip(&text, "inet:"))
        return parse_tcp(text, AF_INET, endpoint, error);
    if (skip(&text, "inet6:"))
        return parse_tcp(text, AF_INET6, endpoint, error);
    if (!skip(&text, "unix:") && !skip(&text, "local:") && text[strcspn(text, ":/")] == ':')
        return fail(error, EX_CONFIG, "\"%s\" is none of unix:PATH, inet:PORT and inet:PORT@HOST",
                    text);
    return parse_path(text, endpoint, error);
}

char *endpoint_format(const Endpoint *endpoint)
{
    if (endpoint->family == AF_UNIX)
        return g_strconcat("unix:", endpoint->name, NULL);
    return g_strdup_printf("%s:%u@%s", endpoint->family == AF_INET ? "inet" : "inet6",
                           endpoint->port, endpoint->name);
}
