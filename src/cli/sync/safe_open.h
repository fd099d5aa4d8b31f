/* Opens what another user controls, so that they cannot lead root to someone else's files or make
 * it wait. Each function returns a descriptor for the caller to close, or -1 with errno set. */
#pragma once

#include <sys/stat.h>

/* Opens a folder. A link on the way is followed only if it is root's or ours, or if its owner also
 * owns what it leads to; any other gives EPERM. */
int safe_open_folder(const char *path);

/* Opens a folder by a path below the folder `top`. It follows no link. */
int safe_open_below(int top, const char *path);

/* Opens a regular file in `folder`, and sets `status`. It follows no link. Another kind of file
 * gives EINVAL, and a hard link to a file that is not the folder's owner's gives EPERM. */
int safe_open_file(int folder, const char *name, struct stat *status);
