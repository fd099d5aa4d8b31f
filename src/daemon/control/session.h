/* One connection to the control socket, from its first request to its end. */
#pragma once

#include "base/channel.h"
#include "daemon/control/access.h"
#include "filter/filter.h"

/* Returns when the client leaves, stalls or breaks the protocol. */
void session_serve(Filter *filter, Channel *channel, const Peer *peer);
