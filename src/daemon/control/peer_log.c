#include "daemon/control/peer_log.h"

#include "base/locking.h"

enum { RATION_BURST = 100, RATION_INTERVAL = 10 * G_TIME_SPAN_SECOND };

static bool take_ration(void)
{
    static GMutex mutex;
    static int64_t spent_until;
    HOLD(&mutex);
    int64_t now = g_get_monotonic_time();
    if (spent_until > now + (int64_t)RATION_BURST * RATION_INTERVAL)
        return false;
    spent_until = MAX(spent_until, now) + RATION_INTERVAL;
    return true;
}

void log_for_peer(const Peer *peer, const Policy *policy, GLogLevelFlags level, const char *format,
                  ...)
{
    if (!peer_is_trusted(peer, policy) && !take_ration())
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_log(NULL, level, "uid %u: %s", peer->uid, text);
}
