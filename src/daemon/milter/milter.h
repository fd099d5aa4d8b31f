/* The MTA's side of the daemon. libmilter allows one for each process. */
#pragma once

#include "daemon/listener.h"
#include "filter/filter.h"

enum {
    MILTER_CONNECTIONS_MAX = 1000,
    MILTER_DRAIN_SECONDS = 20, /* for the messages under way when the daemon is told to stop */
};

/* For a unix socket. It takes no context. */
ListenerBind milter_bind;

/* Serves on other threads. If that fails, it sends the process SIGTERM. */
void milter_start(Filter *filter);

/* Turns new connections away and waits for the messages under way. After that the filter is no
 * longer used, though libmilter's threads live on. Returns false if serving had failed. */
bool milter_stop(void);
