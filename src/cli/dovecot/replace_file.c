#include "cli/dovecot/replace_file.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

bool replace_file(const char *path, const char *text, int mode, GError **error)
{
    g_autofree char *target = realpath(path, NULL);
    if (target)
        path = target;
    g_autofree char *folder = g_path_get_dirname(path);
    GStatBuf was = {.st_mode = (mode_t)mode, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1};
    g_autoptr(GError) cause = NULL;
    if ((mode == KEEP_MODE ? g_stat(path, &was) : g_mkdir_with_parents(folder, 0755)) == 0 &&
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                 (int)(was.st_mode & ACCESSPERMS), &cause) &&
        chown(path, was.st_uid, was.st_gid) == 0 && g_chmod(path, was.st_mode & ACCESSPERMS) == 0)
        return true;
    return fail(error, EX_CANTCREAT, "cannot write %s: %s", path,
                cause ? cause->message : g_strerror(errno));
}
