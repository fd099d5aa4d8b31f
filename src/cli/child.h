/* Another program, whose output is read as it comes. One thread at a time. */
#pragma once

#include "base/span.h"

typedef struct Child Child;

/* Finds `arguments[0]` on PATH, and runs it with no shell and no input. The list ends with NULL.
 * Fails with EX_UNAVAILABLE. */
Child *child_start(const char *const *arguments, GError **error);

/* Sets `piece` to the output up to the next `delimiter`, and passes over both. The piece is
 * followed by a NUL and lasts until the next call. Returns false if the output ends first. It is
 * taken to end after ten silent minutes, or when a piece passes the limit on a message's size. */
bool child_read_until(Child *child, const char *delimiter, Span *piece);

/* Has child_finish fail if the program's complaints hold `phrase`, whatever its exit status. */
void child_fail_on(Child *child, const char *phrase);

/* Skips the rest of the output, and tells whether that ended in ten silent minutes. */
bool child_hangs(Child *child);

/* Skips the rest of the output, waits for the program, and frees `child`. If the program failed,
 * the error has the first line of its complaint, and its exit status if that is one of sysexits.h.
 */
bool child_finish(Child *child, GError **error);
