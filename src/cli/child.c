#include "cli/child.h"

#include "base/error.h"
#include "base/protocol.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, SILENCE_MINUTES = 10, COMPLAINT_MAX = 1024 };

static const char silence[] = "it gave no output for ten minutes";

struct Child {
    char *name;
    GPid pid;
    int output;
    int complaints; /* a file in memory, so that the program never waits for it to be read */
    GString *buffer;
    size_t taken;
    const char *why_stopped; /* NULL unless we gave up on it */
    const char *bad_phrase;  /* or NULL */
};

static void child_free(Child *child)
{
    close(child->complaints);
    g_string_free(child->buffer, TRUE);
    g_free(child->name);
    g_free(child);
}

Child *child_start(const char *const *arguments, GError **error)
{
    Child *child = g_new(Child, 1);
    *child = (Child){g_strdup(arguments[0]), .complaints = memfd_create("stderr", MFD_CLOEXEC),
                     .buffer = g_string_new("")};
    g_autoptr(GError) cause = NULL;
    if (g_spawn_async_with_pipes_and_fds(
            NULL, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, -1,
            -1, child->complaints, NULL, NULL, 0, &child->pid, NULL, &child->output, NULL, &cause))
        return child;
    fail(error, EX_UNAVAILABLE, "cannot run %s: %s", child->name,
         cause->code == G_SPAWN_ERROR_NOENT ? "it is not installed, or not on PATH"
                                            : cause->message);
    child_free(child);
    return NULL;
}

/* Drops what was taken from the buffer, and adds what comes next. Returns false at the end. */
static bool read_more(Child *child)
{
    GString *buffer = g_string_erase(child->buffer, 0, (gssize)child->taken);
    size_t had = buffer->len;
    child->taken = 0;
    if (had > PROTOCOL_MESSAGE_MAX)
        child->why_stopped = "a message is larger than the limit of 256 MB";
    if (!child->why_stopped &&
        poll(&(struct pollfd){child->output, POLLIN, 0}, 1, SILENCE_MINUTES * 60 * 1000) == 0)
        child->why_stopped = silence;
    if (child->why_stopped)
        return false;
    g_string_set_size(buffer, had + READ_SIZE);
    ssize_t got = read(child->output, buffer->str + had, READ_SIZE);
    g_string_set_size(buffer, had + (size_t)MAX(got, 0));
    return got > 0;
}

bool child_read_until(Child *child, const char *delimiter, Span *piece)
{
    size_t size = strlen(delimiter);
    size_t searched = 0;
    do {
        char *start = child->buffer->str + child->taken;
        size_t available = child->buffer->len - child->taken;
        char *found = memmem(start + searched, available - searched, delimiter, size);
        if (found) {
            *found = '\0';
            *piece = span_between(start, found);
            child->taken += piece->size + size;
            return true;
        }
        searched = available - MIN(available, size);
    } while (read_more(child));
    return false;
}

void child_fail_on(Child *child, const char *phrase)
{
    child->bad_phrase = phrase;
}

static bool check_status(const Child *child, int status, GError **error)
{
    if (child->why_stopped)
        return fail(error, EX_IOERR, "stopped %s: %s", child->name, child->why_stopped);
    char complaint[COMPLAINT_MAX + 1] = "";
    if (pread(child->complaints, complaint, COMPLAINT_MAX, 0) <= 0)
        g_strlcpy(complaint, "it gave no reason", sizeof complaint);
    if (g_spawn_check_wait_status(status, NULL) &&
        !(child->bad_phrase && strstr(complaint, child->bad_phrase)))
        return true;
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    return fail(error, code >= EX__BASE && code <= EX__MAX ? code : EX_IOERR, "%s failed: %.*s",
                child->name, (int)strcspn(complaint, "\n"), complaint);
}

static void skip_output(Child *child)
{
    do
        child->taken = child->buffer->len;
    while (read_more(child));
}

bool child_hangs(Child *child)
{
    skip_output(child);
    return child->why_stopped == silence;
}

bool child_finish(Child *child, GError **error)
{
    skip_output(child);
    if (child->why_stopped)
        kill(child->pid, SIGKILL);
    close(child->output);
    int status = 0;
    waitpid(child->pid, &status, 0);
    bool succeeded = check_status(child, status, error);
    child_free(child);
    return succeeded;
}
