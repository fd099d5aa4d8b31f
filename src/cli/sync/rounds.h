/* Syncs one listed mailbox with the daemon. In each round the daemon says which messages it wants,
 * and the client reads and sends them. All that is remembered between runs is the daemon's. */
#pragma once

#include "cli/commands.h"
#include "cli/sync/listing.h"

typedef struct Rounds {
    const Invocation *invocation; /* names the model */
    Listing *listing;             /* its folders get the counts of what was learned */
    bool is_partial;              /* some of the mailbox could not be listed */
    /* Reads messages from the mailbox. */
    void (*read)(void *context, const GPtrArray *letters, const LetterVisitor *visitor);
    /* A message could not be read, and the rest go on. */
    void (*problem)(void *context, const GError *error);
    void *context;
} Rounds;

/* Returns the name of the model, for the caller to free; or NULL. */
char *rounds_run(const Rounds *rounds, GError **error);
