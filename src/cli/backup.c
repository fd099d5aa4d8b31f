#include "base/error.h"
#include "cli/client.h"
#include "cli/output.h"
#include "cli/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_on(const char *path, int code, GError **error)
{
    return fail(error, code, "%s: %s", path, g_strerror(errno));
}

static bool download(Channel *channel, size_t size, FILE *file, const char *path, GError **error)
{
    for (size_t done = 0, got; done < size; done += got) {
        const char *bytes = channel_read_bytes(channel, size - done, &got, error);
        if (!bytes)
            return false;
        if (fwrite(bytes, 1, got, file) != got)
            return fail_on(path, EX_IOERR, error);
        progress_show(done >> 20, "MB");
    }
    bool has_more;
    g_autoptr(json_t) last = client_receive(channel, &has_more, error);
    return last && (fflush(file) == 0 || fail_on(path, EX_IOERR, error));
}

/* An earlier backup stays until the new one is whole and on disk. */
static bool download_to_file(Channel *channel, size_t size, const char *path, GError **error)
{
    g_autofree char *partial = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp(partial);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return fail_on(path, EX_CANTCREAT, error);
    bool is_saved =
        download(channel, size, file, path, error) &&
        ((fsync(fd) == 0 && rename(partial, path) == 0) || fail_on(path, EX_IOERR, error));
    (void)fclose(file);
    if (!is_saved)
        unlink(partial);
    return is_saved;
}

int run_backup(const Invocation *invocation, GError **error)
{
    const char *path = invocation->arguments[0];
    bool is_piped = g_str_equal(path, "-");
    struct stat existing;
    if (is_piped ? isatty(STDOUT_FILENO)
                 : stat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        fail(error, EX_CANTCREAT, "%s is not a regular file; name one, or give - and a pipe", path);
        return EX_CANTCREAT;
    }
    g_autoptr(json_t) request = client_request(invocation, "backup");
    g_autoptr(Channel) channel = client_connect(invocation, error);
    bool has_more;
    g_autoptr(json_t) head = channel && client_send(channel, request, NULL, 0, error)
                                 ? client_receive(channel, &has_more, error)
                                 : NULL;
    if (!head)
        return EX_OK;
    json_int_t size = integer_of(head, "size");
    if (is_piped) {
        download(channel, (size_t)size, stdout, "standard output", error);
    } else if (is_same_file(path, text_of(head, "database"))) {
        fail(error, EX_USAGE, "%s is the database itself", path);
    } else if (download_to_file(channel, (size_t)size, path, error)) {
        g_autoptr(json_t) result = json_pack("{s:I}", "bytes", size);
        if (invocation->json)
            say_json(result);
        else
            say("wrote %lld bytes to %s", size, path);
    }
    progress_clear();
    return EX_OK;
}
