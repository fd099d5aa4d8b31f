#include "cli/sync/maildir.h"

#include "base/error.h"
#include "base/mail_files.h"
#include "base/protocol.h"
#include "cli/sync/doveadm.h"
#include "cli/sync/safe_open.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { DEPTH_MAX = 16, KEYWORDS = 26, KEYWORDS_FILE_MAX = 64 * 1024 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

typedef struct Walk {
    int top;
    Listing *listing;
    const LetterVisitor *visitor;
    FolderRoles **declared; /* by Dovecot's settings; NULL until they are needed */
} Walk;

static bool has_folder(int fd, const char *path)
{
    struct stat status;
    return fstatat(fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

static bool holds_mail(int fd)
{
    return has_folder(fd, "cur") || has_folder(fd, "new");
}

/* Taken for a whole Maildir, a Junk folder would be learned as an inbox. The other roles' names
 * need more proof, because a user may be called Bin or Notes. */
static bool is_subfolder(int fd, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_path_get_basename(whole);
    FolderRole role = folder_role(NULL, name);
    return role == FOLDER_JUNK || (has_folder(fd, "../cur") && has_folder(fd, "../new")) ||
           (role != FOLDER_INBOX && role != FOLDER_FILED &&
            (*name == '.' || mail_files_find_inbox(fd, "..")));
}

int maildir_open(const char *path, GError **error)
{
    int fd = safe_open_folder(path);
    if (fd < 0 && errno != ENOTDIR) {
        fail(error, errno == EPERM ? EX_NOPERM : EX_NOINPUT, "%s: %s", path,
             errno == EPERM ? "a link on this path leads to a folder that is not its owner's"
                            : g_strerror(errno));
        return -1;
    }
    if (fd < 0 || (!holds_mail(fd) && !mail_files_find_inbox(fd, ".")))
        fail(error, EX_NOINPUT,
             "%s is not a Maildir: it has no cur or new. For Dovecot's other formats, use "
             "sync --dovecot; for an mbox, hamsift spam or hamsift ham",
             path);
    else if (is_subfolder(fd, path))
        fail(error, EX_USAGE, "%s is one folder of a Maildir; name the whole Maildir", path);
    else
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static void report(const LetterVisitor *visitor, int code, const char *name, const char *why)
{
    g_autoptr(GError) error = NULL;
    fail(&error, code, "%s: %s", name, why);
    visitor->problem(visitor->context, error);
}

/* Returns 0 or an errno. */
static int read_file(int folder, const char *name, off_t max, GString *content)
{
    struct stat status;
    int fd = safe_open_file(folder, name, &status);
    if (fd < 0)
        return errno;
    int cause = status.st_size > max ? EFBIG : 0;
    g_string_set_size(content, cause ? 0 : (size_t)status.st_size);
    size_t got = 0;
    ssize_t step = 1;
    while (got < content->len && (step = read(fd, content->str + got, content->len - got)) > 0)
        got += (size_t)step;
    cause = step < 0 ? errno : cause;
    g_string_truncate(content, got);
    close(fd);
    return cause;
}

/* Dovecot writes a keyword as a small letter in a file's name, and lists their meanings here. */
static void read_keywords(int folder, unsigned keywords[KEYWORDS])
{
    g_autoptr(GString) content = g_string_new("");
    read_file(folder, "dovecot-keywords", KEYWORDS_FILE_MAX, content);
    for (Span rest = span_of_string(content); rest.size > 0;) {
        Span line = span_cut(&rest, '\n');
        guint64 number = g_ascii_strtoull(span_cut(&line, ' ').bytes, NULL, 10);
        if (number < KEYWORDS)
            keywords[number] |= listing_flag_of(span_trim(line));
    }
}

static unsigned flags_of(Span letters, const unsigned keywords[KEYWORDS])
{
    unsigned flags = 0;
    for (const char *at = letters.bytes; at < span_end(letters); at++)
        flags |= (*at == 'S' ? SIGHTING_READ : 0) | (*at == 'R' ? SIGHTING_ANSWERED : 0) |
                 (*at == 'F' ? SIGHTING_FLAGGED : 0) | (*at == 'T' ? SIGHTING_DELETED : 0) |
                 (g_ascii_islower(*at) ? keywords[*at - 'a'] : 0);
    return flags;
}

/* NULL if it is not there, or is no folder. */
static DIR *open_directory(const Walk *walk, const char *path)
{
    int fd = safe_open_below(walk->top, path);
    if (fd < 0 && errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
        report(walk->visitor, EX_NOINPUT, path, g_strerror(errno));
    return fd < 0 ? NULL : fdopendir(fd);
}

static const char *next_name(const Walk *walk, DIR *directory, const char *path)
{
    errno = 0;
    const struct dirent *entry = readdir(directory);
    if (!entry && errno != 0)
        report(walk->visitor, EX_IOERR, path, g_strerror(errno));
    return entry ? entry->d_name : NULL;
}

static void list_messages(const Walk *walk, Folder *folder, const char *part,
                          const unsigned keywords[KEYWORDS])
{
    g_autofree char *path = g_build_filename(folder->locator, part, NULL);
    g_autoptr(DIR) directory = open_directory(walk, path);
    for (const char *name; directory && (name = next_name(walk, directory, path));) {
        Span letters;
        const char *info = mail_files_find_flags(name, &letters);
        struct stat status;
        if (*name == '.' || span_index(letters, 'D') < letters.size ||
            fstatat(dirfd(directory), name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        g_autofree char *locator = g_strconcat(part, "/", name, NULL);
        g_autofree char *identity =
            g_strdup_printf("%.*s %jd", (int)(info - name), name, (intmax_t)status.st_size);
        listing_add(walk->listing, folder, locator, identity, status.st_mtime,
                    flags_of(letters, keywords));
    }
}

/* A Maildir does not record special-use, but this host's Dovecot may. Asking it takes longer than
 * listing the Maildir, so that waits for a folder whose name does not tell. */
static FolderRole role_of(const Walk *walk, const char *name)
{
    FolderRole role = folder_role(NULL, name);
    if (role != FOLDER_FILED && role != FOLDER_UNCLEAR)
        return role;
    if (!*walk->declared)
        *walk->declared = doveadm_folder_roles(NULL);
    if (!*walk->declared) /* as for a login that may not read the settings */
        *walk->declared = folder_roles_new(NULL);
    return folder_role(*walk->declared, name);
}

/* DEPTH_MAX bounds the recursion. */
static void list_folder(const Walk *walk, const char *path, int depth)
{
    static const char *const not_folders[] = {".", "..", "cur", "new", "tmp", NULL};
    g_autoptr(DIR) directory = open_directory(walk, path);
    if (directory && holds_mail(dirfd(directory))) {
        const char *name = depth == 0 ? "INBOX" : path + (*path == '.');
        Folder *folder = listing_add_folder(walk->listing, name, path, role_of(walk, name));
        unsigned keywords[KEYWORDS] = {0};
        read_keywords(dirfd(directory), keywords);
        /* Mail only moves from new to cur, so in this order none slips past. */
        list_messages(walk, folder, "new", keywords);
        list_messages(walk, folder, "cur", keywords);
    }
    for (const char *name; directory && (name = next_name(walk, directory, path));) {
        if (g_strv_contains(not_folders, name) || !has_folder(dirfd(directory), name))
            continue;
        g_autofree char *below = g_build_filename(depth == 0 ? "" : path, name, NULL);
        if (depth < DEPTH_MAX)
            list_folder(walk, below, depth + 1);
        else
            report(walk->visitor, EX_NOINPUT, below, "lies more than 16 folders deep");
    }
}

void maildir_list(int top, Listing *listing, const LetterVisitor *visitor)
{
    g_autoptr(FolderRoles) declared = NULL;
    list_folder(&(Walk){top, listing, visitor, &declared}, ".", 0);
}

static const char *describe(int cause)
{
    if (cause == EFBIG)
        return "is larger than the limit of 256 MB for one message";
    return cause == EPERM ? "is a hard link to another user's file" : g_strerror(cause);
}

void maildir_read(int top, const GPtrArray *letters, const LetterVisitor *visitor)
{
    g_autoptr(GString) content = g_string_new("");
    for (guint i = 0; i < letters->len; i++) {
        const Letter *letter = letters->pdata[i];
        g_autofree char *path = g_build_filename(letter->folder->locator, letter->locator, NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        int folder = safe_open_below(top, parent);
        int cause = folder < 0
                        ? errno
                        : read_file(folder, strrchr(path, '/') + 1, PROTOCOL_MESSAGE_MAX, content);
        if (folder >= 0)
            close(folder);
        if (cause == 0 && !visitor->message(visitor->context, letter, span_of_string(content)))
            return;
        /* A message that has been moved or read since it was listed waits for the next run. */
        if (cause != 0 && cause != ENOENT)
            report(visitor, EX_IOERR, path, describe(cause));
    }
}
