/* The daemon's log, on standard error. */
#pragma once

#include "daemon/access.h"

/* From now on g_message and g_warning write one printable line each: with a priority if standard
 * error is the journal, and with the time otherwise. */
void log_start(void);

/* Logs what a peer of the control socket caused. Ordinary logins share a ration of lines, so that
 * none of them can fill the disk through the log. */
void log_for_peer(const Peer *peer, const Policy *policy, GLogLevelFlags level, const char *format,
                  ...) G_GNUC_PRINTF(4, 5);
