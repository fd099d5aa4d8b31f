#include "daemon/milter/own_hop.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <string.h>

/* The client chooses these names, and they must stay one word of a Received field. */
static void keep_host_name(char *buffer, const char *name)
{
    g_strlcpy(buffer, name ? name : "", HOST_NAME_BYTES);
    g_strcanon(buffer, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_:[]", '?');
}

void own_hop_set_client(OwnHop *hop, const char *name, const struct sockaddr *client)
{
    hop->client = (struct sockaddr_storage){0};
    if (client && client->sa_family == AF_INET)
        memcpy(&hop->client, client, sizeof(struct sockaddr_in));
    else if (client && client->sa_family == AF_INET6)
        memcpy(&hop->client, client, sizeof(struct sockaddr_in6));
    keep_host_name(hop->client_name, name && name[0] != '[' ? name : NULL);
    hop->helo[0] = '\0';
}

void own_hop_set_helo(OwnHop *hop, const char *name)
{
    keep_host_name(hop->helo, name);
}

void own_hop_feed(const OwnHop *hop, Mail *mail)
{
    const void *client = &hop->client;
    char address[INET6_ADDRSTRLEN];
    if (hop->client.ss_family == AF_INET)
        inet_ntop(AF_INET, &((const struct sockaddr_in *)client)->sin_addr, address,
                  sizeof address);
    else if (hop->client.ss_family == AF_INET6)
        inet_ntop(AF_INET6, &((const struct sockaddr_in6 *)client)->sin6_addr, address,
                  sizeof address);
    else
        return;
    /* Postfix and Sendmail both put the client's name in the place of a missing HELO. */
    const char *name = hop->client_name[0] ? hop->client_name : "unknown";
    g_autofree char *field = g_strconcat("Received: from ", hop->helo[0] ? hop->helo : name, " (",
                                         name, " [", address, "])\r\n", NULL);
    mail_feed(mail, field, strlen(field));
}
