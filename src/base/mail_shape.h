/* Tells mail from other files, by the first lines alone. Each reason is a static phrase that
 * follows the file's name, such as "is compressed; unpack it first". */
#pragma once

#include "base/span.h"

/* `bytes` without the byte order mark and the white space that an editor may have put first. */
Span mail_shape_skip_lead(Span bytes);

/* NULL if `bytes` looks like one message: after any mbox "From " line it starts with header fields,
 * among them one that only mail has. A Subject alone is enough. */
const char *mail_shape_why_not_mail(Span bytes);

/* Whether such a reason says that the file is mail after all, in a form that Dovecot can read. */
bool mail_shape_needs_dovecot(const char *reason);

/* What stands above the first field that only mail has. No sender can have written that. */
Span mail_shape_top_fields(Span bytes);

/* The laxer test, for what is only scored: NULL for a message, and for any other plain text. */
const char *mail_shape_why_not_text(Span bytes);
