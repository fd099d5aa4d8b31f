/* Log lines that a client of the control socket causes. */
#pragma once

#include "daemon/control/access.h"

/* Logs what a peer of the control socket caused. Ordinary logins share a ration of lines, so that
 * none of them can fill the disk through the log. */
void log_for_peer(const Peer *peer, const Policy *policy, GLogLevelFlags level, const char *format,
                  ...) G_GNUC_PRINTF(4, 5);
