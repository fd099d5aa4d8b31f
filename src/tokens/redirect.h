/* Finds where a redirector's link leads, if the link itself says so. Nothing is fetched. */
#pragma once

#include "base/span.h"

/* `authority` is a target's host, perhaps with a user and a port. It lasts until the return. */
typedef void RedirectHandler(void *context, Span authority);

/* `rest` is what follows the redirector's own host: path, query and fragment. Targets may be
 * percent-encoded or in base64, and inside each other. Takes linear time. */
void redirect_find_targets(Span rest, RedirectHandler *handler, void *context);

/* The same for a proxy that has the target in its own `host`. */
void redirect_find_in_host(Span host, RedirectHandler *handler, void *context);
