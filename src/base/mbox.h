/* The mbox format: where a message ends, and what mail programs note in its header. */
#pragma once

#include "base/span.h"

#define MBOX_FROM "From "

/* The size of the first message in `text`, which starts with that message's "From " line. Unless
 * `text` reaches the end of the file, as `is_complete` says, 0 asks for more of the file. */
size_t mbox_message_size(Span text, bool is_complete);

/* Whether a mail program has marked `message` as deleted, but not yet removed it. */
bool mbox_is_deleted(Span message);

/* Whether `message` is the stand-in that an IMAP server puts first in an mbox to hold its own data.
 */
bool mbox_is_folder_data(Span message);
