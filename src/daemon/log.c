#include "daemon/log.h"

#include "base/printable.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void write_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                       void *is_journal)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    bool is_routine = level & G_LOG_LEVEL_MESSAGE;
    char stamp[64] = "";
    if (!is_journal) {
        time_t now = time(NULL);
        struct tm utc;
        (void)strftime(stamp, sizeof stamp, "%FT%TZ hamsiftd: ", gmtime_r(&now, &utc));
    }
    const char *priority = is_routine ? "<6>" : "<4>";
    g_autofree char *text = printable(message);
    g_autofree char *line =
        g_strconcat(is_journal ? priority : stamp, is_routine ? "" : "warning: ", text, "\n", NULL);
    /* One write keeps threads' lines apart. A log that fails has nowhere to say so. */
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, line, strlen(line));
}

void log_start(void)
{
    g_log_set_default_handler(write_line, GINT_TO_POINTER(g_log_writer_is_journald(STDERR_FILENO)));
}
