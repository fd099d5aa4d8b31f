#include "daemon/log.h"

#include "base/locking.h"
#include "base/printable.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LOG_BACKLOG_MAX = 256 * 1024, /* bytes that may wait for the reader */
    FAREWELL_TIME = G_TIME_SPAN_SECOND,
};

/* A process has one standard error. */
static struct {
    bool is_journal;
    bool has_thread; /* if not, each thread writes its own lines */
    atomic_size_t backlog;
    atomic_uint_fast64_t dropped;

    GMutex mutex; /* guards `lines` */
    GCond has_lines;
    GQueue lines;
} output;

static char *format_line(GLogLevelFlags level, const char *message)
{
    bool is_routine = level & G_LOG_LEVEL_MESSAGE;
    char stamp[64] = "";
    if (!output.is_journal) {
        time_t now = time(NULL);
        struct tm utc;
        (void)strftime(stamp, sizeof stamp, "%FT%TZ hamsiftd: ", gmtime_r(&now, &utc));
    }
    const char *priority = is_routine ? "<6>" : "<4>";
    g_autofree char *text = printable(message);
    return g_strconcat(output.is_journal ? priority : stamp, is_routine ? "" : "warning: ", text,
                       "\n", NULL);
}

/* One write keeps threads' lines apart. */
static bool write_line(const char *line)
{
    for (size_t left = strlen(line); left > 0;) {
        ssize_t written = write(STDERR_FILENO, line, left);
        if (written < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){STDERR_FILENO, .events = POLLOUT}, 1, -1);
            continue;
        }
        if (written <= 0)
            return false;
        line += written;
        left -= (size_t)written;
    }
    return true;
}

static void take_message(const char *domain G_GNUC_UNUSED, GLogLevelFlags level,
                         const char *message, void *data G_GNUC_UNUSED)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    g_autofree char *line = format_line(level, message);
    if (!output.has_thread || level & G_LOG_FLAG_FATAL) {
        output.dropped += !write_line(line);
    } else if (output.backlog > LOG_BACKLOG_MAX) {
        output.dropped++;
    } else {
        output.backlog += strlen(line);
        HOLD(&output.mutex);
        g_queue_push_tail(&output.lines, g_steal_pointer(&line));
        g_cond_signal(&output.has_lines);
    }
}

static char *await_line(void)
{
    HOLD(&output.mutex);
    while (g_queue_is_empty(&output.lines))
        g_cond_wait(&output.has_lines, &output.mutex);
    return g_queue_pop_head(&output.lines);
}

static void *write_lines(void *unused)
{
    for (uint64_t confessed = 0;;) {
        g_autofree char *line = await_line();
        output.dropped += !write_line(line);
        uint64_t dropped = output.dropped;
        if (dropped > confessed && output.backlog == strlen(line)) {
            g_autofree char *text = g_strdup_printf(
                "dropped %" PRIu64 " log lines, which were not read in time", dropped - confessed);
            g_autofree char *confession = format_line(G_LOG_LEVEL_WARNING, text);
            if (write_line(confession))
                confessed = dropped;
        }
        output.backlog -= strlen(line);
    }
    return unused;
}

void log_start(void)
{
    output.is_journal = g_log_writer_is_journald(STDERR_FILENO);
    g_log_set_default_handler(take_message, NULL);
}

/* O_NONBLOCK would also hit every other process that shares the pipe or the terminal. */
void log_stop_waiting(void)
{
    struct stat file;
    if (fstat(STDERR_FILENO, &file) == 0 && S_ISREG(file.st_mode))
        return;
    output.has_thread = true;
    g_thread_unref(g_thread_new("log", write_lines, NULL));
}

void log_finish(void)
{
    int64_t deadline = g_get_monotonic_time() + FAREWELL_TIME;
    while (output.backlog > 0 && g_get_monotonic_time() < deadline)
        g_usleep(G_TIME_SPAN_MILLISECOND);
}

uint64_t log_dropped_lines(void)
{
    return output.dropped;
}
