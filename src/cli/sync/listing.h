/* What one user's mailbox holds, as far as can be told without opening a message. It keeps only the
 * newest messages of each kind, so its size is bounded. One thread at a time. */
#pragma once

#include "base/span.h"
#include "cli/mailboxes/folder_role.h"

/* What came of the messages that were opened. */
typedef enum Lesson {
    LESSON_HAM,
    LESSON_SPAM,
    LESSON_SENT,
    LESSON_TAKEN_BACK,
    LESSON_NONE,
    LESSON_COUNT,
} Lesson;

typedef struct Folder {
    char *name;    /* for people */
    char *locator; /* for the storage: a path below the Maildir, or Dovecot's GUID */
    FolderRole role;
    size_t messages;
    size_t lessons[LESSON_COUNT];
} Folder;

typedef struct Letter {
    Folder *folder;
    char *locator;   /* in its folder: "cur/NAME", or an IMAP UID */
    int64_t arrived; /* seconds since 1970 */
    Sighting sighting;
} Letter;

typedef struct Listing Listing;

Listing *listing_new(void);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* The folder belongs to the listing. */
Folder *listing_add_folder(Listing *listing, const char *name, const char *locator,
                           FolderRole role);

/* `identity` tells the message from every other that its folder has held. `flags` are those of a
 * Sighting. */
void listing_add(Listing *listing, Folder *folder, const char *locator, const char *identity,
                 int64_t arrived, unsigned flags);

/* Each Folder, in order of role and name. */
const GPtrArray *listing_folders(Listing *listing);

/* Ends the listing, and returns each Letter that it has kept, from the oldest to the newest. */
const GPtrArray *listing_letters(Listing *listing);

/* The Sighting flag that an IMAP flag or keyword stands for, or 0. */
unsigned listing_flag_of(Span keyword);

/* Where a storage hands over what it reads. */
typedef struct LetterVisitor {
    /* Returning false ends the reading. */
    bool (*message)(void *context, const Letter *letter, Span bytes);
    /* Something could not be listed or read. The error names it, and the work goes on. */
    void (*problem)(void *context, const GError *error);
    void *context;
} LetterVisitor;
