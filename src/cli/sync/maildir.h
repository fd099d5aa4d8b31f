/* Lists and reads a Maildir with all its folders, and changes nothing in it. The folders may be
 * laid out as Maildir++ does (".Work.2024") or nested ("Work/2024"). Links, pipes and devices
 * inside it are passed over. */
#pragma once

#include "cli/sync/listing.h"

/* A descriptor of the top of a Maildir, for the caller to close; or -1. */
int maildir_open(const char *path, GError **error);

void maildir_list(int top, Listing *listing, const LetterVisitor *visitor);

/* Visits each Letter of `letters` that is still there. */
void maildir_read(int top, const GPtrArray *letters, const LetterVisitor *visitor);
