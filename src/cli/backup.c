#include "base/error.h"
#include "cli/client.h"
#include "cli/output.h"
#include "cli/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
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

/* The name of the new backup until it takes the place of the old one. */
static char partial[PATH_MAX + NAME_MAX];

static void remove_partial_and_die(int number)
{
    unlink(partial);
    (void)raise(number);
}

static void remove_partial_at_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ};
    struct sigaction action = {.sa_handler = remove_partial_and_die, .sa_flags = (int)SA_RESETHAND};
    struct sigaction old;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

static bool link_as_partial(int fd)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, path, AT_FDCWD, partial, AT_SYMLINK_FOLLOW) == 0;
}

/* A folder that can be written but not read is synced with its whole file system. */
static bool sync_folder(const char *folder, int file_in_it)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return syncfs(file_in_it) == 0;
    bool is_synced = fsync(fd) == 0 || errno == EINVAL; /* some file systems have no such call */
    close(fd);
    return is_synced;
}

/* An earlier backup stays until the new one is whole and on disk. Until then the new file has no
 * name, so that not even SIGKILL leaves it behind. NFS cannot make such a file. */
static bool download_to_file(Channel *channel, size_t size, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_snprintf(partial, sizeof partial, "%s/hamsift-%08x.partial", folder, g_random_int());
    remove_partial_at_signals();
    int fd = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool has_name = fd < 0;
    if (has_name)
        fd = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return fail_on(path, EX_CANTCREAT, error);
    bool is_saved = download(channel, size, file, path, error) &&
                    ((fsync(fd) == 0 && (has_name || link_as_partial(fd)) &&
                      rename(partial, path) == 0 && sync_folder(folder, fd)) ||
                     fail_on(path, EX_IOERR, error));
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
