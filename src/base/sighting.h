/* A sighting is one message as `hamsift sync` finds it in a mailbox without opening it. The client
 * sends the daemon a list of these; docs/protocol.md gives the layout. */
#pragma once

#include "base/report.h"

/* These numbers are stored. */
typedef enum FolderRole {
    FOLDER_INBOX,
    FOLDER_FILED, /* any other folder in which the user keeps mail */
    FOLDER_JUNK,
    FOLDER_TRASH,
    FOLDER_SENT,
    FOLDER_DRAFTS,  /* and the like: outbox, templates, notes */
    FOLDER_UNCLEAR, /* may hold spam or good mail, as "Spam 2024" or "All Mail" may */
    FOLDER_ROLE_COUNT,
} FolderRole;

enum {
    SIGHTING_READ = 1 << 0,
    SIGHTING_ANSWERED = 1 << 1,
    SIGHTING_FLAGGED = 1 << 2,
    SIGHTING_CALLED_JUNK = 1 << 3, /* a mail client has given it the keyword Junk or $Junk */
    SIGHTING_DELETED = 1 << 4,     /* marked so, and not yet expunged */
};

/* In one list, and in what the daemon remembers of one user. */
enum { SIGHTINGS_MAX = 10000 };

typedef struct Sighting {
    int64_t key;    /* the same for as long as the message stays in its folder */
    uint32_t age;   /* seconds since it arrived */
    uint16_t role;  /* of its folder */
    uint16_t flags; /* SIGHTING_READ and so on */
} Sighting;

/* What the daemon remembers of a message that was opened in one folder. */
typedef struct SyncNote {
    int64_t key; /* its Sighting's */
    Digest digest;
    FolderRole role; /* of the folder; FOLDER_JUNK also once a copy was seen in Junk beside it */
    int situation;   /* why it was last opened; see filter/sync/sync_policy.h */
} SyncNote;

typedef struct SyncRun {
    int64_t time;     /* seconds since 1970; 0 if there has been none */
    int64_t failures; /* mailboxes */
} SyncRun;
