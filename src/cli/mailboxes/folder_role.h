/* What a mail folder is for. `hamsift sync` and the IMAP hook both ask here, so that they agree.
 * One thread at a time. */
#pragma once

#include "base/sighting.h"

#include <glib.h>
#include <stdbool.h>

/* "inbox", "filed", "junk", "trash", "sent", "drafts" and "unclear". */
extern const char *const folder_role_names[FOLDER_ROLE_COUNT];

/* What the IMAP server says of one user's folders. */
typedef struct FolderRoles FolderRoles;

/* `prefix` is that of the personal namespace, or NULL. "INBOX." and "INBOX/" need not be given. */
FolderRoles *folder_roles_new(const char *prefix);
void folder_roles_free(FolderRoles *roles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FolderRoles, folder_roles_free)

/* Notes a folder's special-use attributes (RFC 6154), such as "\Junk", with spaces between them. */
void folder_roles_declare(FolderRoles *roles, const char *name, const char *special_use);

/* The role by special-use, or else by the folder's usual names in the main languages and clients.
 * `roles` may be NULL. A name, here and above, is in UTF-8 or IMAP's modified UTF-7, with or
 * without the prefix, and both "/" and "." divide its levels. What lies below Trash, Sent or Drafts
 * shares their role. What lies below Junk is unclear. */
FolderRole folder_role(const FolderRoles *roles, const char *name);

/* Whether an mbox or a folder on disk, such as "Junk" or "Trash.mbox", has a usual name of either.
 */
bool folder_file_is_junk_or_trash(const char *name);

/* The names by which a role after FOLDER_FILED is known. Free them with g_strfreev. */
char **folder_role_usual_names(FolderRole role);

/* `name` in UTF-8. Free it with g_free. */
char *folder_name_decode(const char *name);
