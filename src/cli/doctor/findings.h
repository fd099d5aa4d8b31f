/* What `hamsift doctor` finds. Each finding is printed at once. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum Status { STATUS_OK, STATUS_NOTE, STATUS_WARNING, STATUS_PROBLEM } Status;

typedef struct Findings {
    bool as_json;
    const char *check; /* the name of the check under way */
    unsigned counts[STATUS_PROBLEM + 1];
} Findings;

/* `fix` may be NULL. */
void findings_add(Findings *findings, Status status, const char *fix, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
