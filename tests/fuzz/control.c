/* Whatever a client sends, it gets lines of JSON and leaves the counts equal to the ledger; and an
 * ordinary login changes no model but its own. The first byte says who the client is. */
#include "conversation.h"
#include "daemon/control/access.h"

#include <string.h>

enum { ORDINARY_UID = 1 };

static void check_replies(const GString *replies)
{
    for (size_t at = 0; at < replies->len;) {
        const char *line = replies->str + at;
        const char *end = memchr(line, '\n', replies->len - at);
        g_assert(end);
        g_autoptr(json_t) reply = json_loadb(line, (size_t)(end - line), 0, NULL);
        g_assert(json_is_object(reply));
        /* A backup's bytes follow their line. */
        at += (size_t)(end + 1 - line + json_integer_value(json_object_get(reply, "size")));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_auto(Peer) peer = peer_of_uid(data[0] % 2 ? geteuid() : ORDINARY_UID);
    g_autoptr(GString) replies = converse(peer.uid, data + 1, size - 1);
    check_replies(replies);
    g_autoptr(GPtrArray) models = verify_and_erase();
    for (guint i = 0; i < models->len; i++)
        g_assert(uid_is_admin(peer.uid) || g_strcmp0(models->pdata[i], peer.model) == 0);
    return 0;
}
