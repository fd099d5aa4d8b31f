/* One connection's reports on their way to the disk. A client may send many before it reads a
 * reply, and they then share commits. Each is answered, in order, once it is durable. */
#pragma once

#include "daemon/control/request.h"

Reports *reports_new(Filter *filter, const Peer *peer, Channel *channel);

/* Waits for what was submitted, and leaves the refits that it made due to the background. */
void reports_free(Reports *reports);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reports, reports_free)

/* Adds to the reports of the request's connection, and takes what `feedback` holds. One whose
 * outcome is already OUTCOME_IGNORED is only answered. */
void reports_submit(Request *request, Feedback feedback);

bool reports_are_pending(const Reports *reports);

/* Waits for each pending report and writes its reply. Returns false if the client is gone. */
bool reports_answer_all(Reports *reports);
