/* Lists and reads mailboxes through Dovecot's doveadm, in version 2.3 or 2.4, whatever their
 * format. It sets no flag. Shared and public folders are left out. */
#pragma once

#include "cli/sync/listing.h"

/* The prefix and the special-use folders in Dovecot's settings; or NULL. */
FolderRoles *doveadm_folder_roles(GError **error);

/* The name of each of Dovecot's users; or NULL. */
GPtrArray *doveadm_users(GError **error);

/* The name by which Dovecot, and so its hook, knows the user whom an admin calls `typed`. It may
 * have a domain added. Free it with g_free. */
char *doveadm_own_name(const char *typed);

/* One user's mail. Once doveadm has hung on it, nothing more of it is read. */
typedef struct DoveadmUser {
    const char *name;
    bool has_hung;
} DoveadmUser;

void doveadm_list(DoveadmUser *user, const FolderRoles *roles, Listing *listing,
                  const LetterVisitor *visitor);

/* Visits each Letter of `letters` that is still there, in about that order. */
void doveadm_read(DoveadmUser *user, const GPtrArray *letters, const LetterVisitor *visitor);
