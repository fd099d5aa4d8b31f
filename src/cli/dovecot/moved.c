#include "base/error.h"
#include "cli/commands.h"
#include "cli/mailboxes/folder_role.h"

#include <glib/gstdio.h>
#include <stdio.h>

/* Dovecot gives the hook 10 seconds. */
enum { RESTART_SECONDS = 5, RESTART_STEP = 50 * G_TIME_SPAN_MILLISECOND };

#define PREFIX_KEY "prefix="

static FolderRoles *read_facts(char **facts, GError **error)
{
    bool has_prefix = *facts && g_str_has_prefix(*facts, PREFIX_KEY);
    g_autoptr(FolderRoles) roles =
        folder_roles_new(has_prefix ? *facts + strlen(PREFIX_KEY) : NULL);
    for (facts += has_prefix; *facts; facts++) {
        g_auto(GStrv) sides = g_strsplit(*facts, "=", 2);
        if (**facts != '\\' || !sides[1]) {
            fail(error, EX_USAGE, "\"%s\" is not like '\\Junk=FOLDER'; see hamsift(1)", *facts);
            return NULL;
        }
        folder_roles_declare(roles, sides[1], sides[0]);
    }
    return g_steal_pointer(&roles);
}

/* The report that a move stands for, or NULL if its meaning is in doubt. */
static const char *meaning(FolderRole from, FolderRole to)
{
    if (from == FOLDER_JUNK)
        return to == FOLDER_INBOX || to == FOLDER_FILED ? "ham" : NULL;
    return to == FOLDER_JUNK ? "spam" : NULL;
}

/* Removing a socket changes its folder, or the one above if that went too. */
static bool went_just_now(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    GStatBuf status;
    if (g_stat(folder, &status) != 0)
        return !g_str_equal(folder, path) && went_just_now(folder);
    return ABS(time(NULL) - status.st_mtime) < RESTART_SECONDS;
}

/* Nothing repeats a move, so its report waits out a restart. A daemon that stays down must not slow
 * every move. */
static void await_restart(const char *socket)
{
    gint64 deadline = g_get_monotonic_time() + RESTART_SECONDS * G_TIME_SPAN_SECOND;
    while (!g_file_test(socket, G_FILE_TEST_EXISTS) && went_just_now(socket) &&
           g_get_monotonic_time() < deadline)
        g_usleep(RESTART_STEP);
}

int run_moved(const Invocation *invocation, GError **error)
{
    char **arguments = invocation->arguments;
    g_autoptr(FolderRoles) roles = read_facts(arguments + 2, error);
    if (!roles)
        return EX_USAGE;
    Invocation report = *invocation;
    report.command = meaning(folder_role(roles, arguments[0]), folder_role(roles, arguments[1]));
    report.arguments = (char *[]){NULL};
    report.moved = TRUE;
    if (report.command) {
        await_restart(invocation->socket);
        return run_report(&report, error);
    }
    /* Dovecot logs an error if the message is left unread. */
    for (char piece[BUFSIZ]; fread(piece, 1, sizeof piece, stdin) > 0;)
        continue;
    return EX_OK;
}
