#include "base/error.h"
#include "cli/commands.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define PROGRAM "hamsift-eval"

/* Evaluation reads mail itself, and those libraries would slow the start of every other command.
 * So it is a program of its own: beside this one in a build folder, and otherwise where it was
 * installed, under the same root if the whole tree was moved. */
int run_eval(const Invocation *invocation, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : BINDIR "/hamsift");
    g_autofree char *root = g_str_has_suffix(folder, BINDIR)
                                ? g_strndup(folder, strlen(folder) - strlen(BINDIR))
                                : g_strdup("");
    g_autofree char *beside = g_build_filename(folder, PROGRAM, NULL);
    g_autofree char *sibling = g_build_filename(folder, "../libexec", PACKAGE, PROGRAM, NULL);
    g_autofree char *installed = g_strconcat(root, PKGLIBEXECDIR "/" PROGRAM, NULL);
    const char *const places[] = {beside, sibling, installed};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        execv(places[i], invocation->arguments);
    fail(error, EX_UNAVAILABLE, "cannot run %s: %s", installed, g_strerror(errno));
    return EX_UNAVAILABLE;
}
