#include "base/mail_files.h"

#include "base/error.h"
#include "base/mail_shape.h"
#include "base/mbox.h"
#include "base/protocol.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    READ_SIZE_MAX = 32 * 1024 * 1024,
    FOLDER_DEPTH_MAX = 32,
    MBOX_SEARCH_MAX = 2 * PROTOCOL_MESSAGE_MAX + READ_SIZE, /* for the end of one message */
};

typedef struct File {
    int fd;
    const char *name;
    const MailFileVisitor *visitor;
    GString *buffer;
    bool is_complete; /* the buffer reaches the end of the file */
} File;

static void complain(const MailFileVisitor *visitor, int code, const char *name, const char *why)
{
    g_autoptr(GError) error = NULL;
    fail(&error, code, "%s: %s", name, why);
    visitor->problem(visitor->context, error);
}

/* Reads grow with the buffer, because an mbox message is searched afresh after each one. */
static bool read_more(File *file)
{
    GString *buffer = file->buffer;
    size_t had = buffer->len;
    size_t wanted = CLAMP(had, READ_SIZE, READ_SIZE_MAX);
    size_t got = 0;
    ssize_t step = 1;
    g_string_set_size(buffer, had + wanted);
    while (got < wanted && (step = read(file->fd, buffer->str + had + got, wanted - got)) > 0)
        got += (size_t)step;
    if (step < 0)
        complain(file->visitor, EX_IOERR, file->name, g_strerror(errno));
    g_string_set_size(buffer, had + got);
    file->is_complete = got < wanted;
    return step >= 0;
}

static const char *why_refused(const MailFileVisitor *visitor, Span bytes)
{
    return visitor->learning ? mail_shape_why_not_mail(bytes) : mail_shape_why_not_text(bytes);
}

static bool visit(const MailFileVisitor *visitor, const char *name, Span message)
{
    const char *refusal = why_refused(visitor, message);
    if (!refusal && message.size > PROTOCOL_MESSAGE_MAX)
        refusal = "is larger than the limit of 256 MB for one message";
    if (refusal)
        complain(visitor, EX_DATAERR, name, refusal);
    return refusal || visitor->message(visitor->context, name, message.bytes, message.size);
}

/* Memory follows the largest message, not the file. */
static bool walk_mbox(File *file, Span rest)
{
    const MailFileVisitor *visitor = file->visitor;
    for (unsigned number = 0; rest.size > 0;) {
        Span message = span_first(rest, mbox_message_size(rest, file->is_complete));
        if (message.size == 0 && rest.size > MBOX_SEARCH_MAX) {
            complain(visitor, EX_DATAERR, file->name,
                     "holds a message far over the limit of 256 MB; the rest is not read");
            break;
        }
        if (message.size == 0) {
            g_string_erase(file->buffer, 0, rest.bytes - file->buffer->str);
            if (!read_more(file))
                break;
            rest = span_of_string(file->buffer);
            continue;
        }
        rest = span_skip(rest, message.size);
        if (number == 0 && mbox_is_folder_data(message))
            continue;
        bool is_alone = ++number == 1 && rest.size == 0;
        g_autofree char *numbered = is_alone ? NULL : g_strdup_printf("%s:%u", file->name, number);
        if (visitor->learning && mbox_is_deleted(message))
            visitor->learning->deleted++;
        else if (!visit(visitor, numbered ? numbered : file->name, message))
            return false;
    }
    return true;
}

static bool walk_file(int fd, const char *name, bool may_be_mbox, const MailFileVisitor *visitor)
{
    g_autoptr(GString) buffer = g_string_sized_new(READ_SIZE);
    File file = {fd, name, visitor, .buffer = buffer};
    if (!read_more(&file))
        return true;
    Span text = mail_shape_skip_lead(span_of_string(buffer));
    if (may_be_mbox && g_str_has_prefix(text.bytes, MBOX_FROM))
        return walk_mbox(&file, text);
    while (!file.is_complete && buffer->len <= PROTOCOL_MESSAGE_MAX)
        if (!read_more(&file))
            return true;
    Span message = span_of_string(buffer);
    if (!visitor->learning || !mbox_is_deleted(mail_shape_top_fields(message)))
        return visit(visitor, name, message);
    visitor->learning->deleted++;
    return true;
}

/* Where a file system forbids the colon, Maildir programs write ";" or "!". Dovecot allows more
 * fields after the flags, each with a comma before it. */
const char *mail_files_find_flags(const char *name, Span *flags)
{
    const char *mark = name + strcspn(name, ":;!");
    while (*mark && !g_str_has_prefix(mark + 1, "2,"))
        mark += 1 + strcspn(mark + 1, ":;!");
    const char *letters = *mark ? mark + strlen(":2,") : mark;
    *flags = (Span){letters, strcspn(letters, ",")};
    return mark;
}

/* By Maildir's flag T, or as MH's ",12" and "#12". */
static bool is_named_as_deleted(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    Span flags;
    mail_files_find_flags(name, &flags);
    return span_index(flags, 'T') < flags.size ||
           ((*name == ',' || *name == '#') &&
            g_ascii_string_to_unsigned(name + 1, 10, 0, G_MAXUINT64, NULL, NULL));
}

static bool has_folder(int fd, const char *name)
{
    struct stat status;
    return fstatat(fd, name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

const char *mail_files_find_inbox(int fd, const char *path)
{
    static const char *const names[] = {"INBOX", "Inbox", "inbox", ".INBOX"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *cur = g_build_filename(path, names[i], "cur", NULL);
        if (has_folder(fd, cur))
            return names[i];
    }
    return NULL;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool is_delivery_folder(const char *name)
{
    return g_str_equal(name, "cur") || g_str_equal(name, "new");
}

static int holds_delivered_mail(const struct dirent *entry)
{
    return is_delivery_folder(entry->d_name);
}

/* A Maildir's file is one message, whatever its body quotes. */
static bool lies_in_maildir(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *sibling = g_build_filename(folder, "../tmp", NULL);
    return is_delivery_folder(name) && has_folder(AT_FDCWD, sibling);
}

/* FOLDER_DEPTH_MAX bounds the recursion. */
static bool walk(const char *path, const MailFileVisitor *visitor, int depth);

static bool walk_folder(int fd, const char *path, const MailFileVisitor *visitor, int depth)
{
    if (depth == FOLDER_DEPTH_MAX) {
        complain(visitor, EX_NOINPUT, path, "lies more than 32 folders deep");
        return true;
    }
    bool is_maildir = has_folder(fd, "cur") || (has_folder(fd, "new") && has_folder(fd, "tmp"));
    const char *inbox = is_maildir ? NULL : mail_files_find_inbox(fd, ".");
    if (inbox) {
        g_autofree char *inbox_path = g_build_filename(path, inbox, NULL);
        return walk(inbox_path, visitor, depth + 1);
    }
    struct dirent **entries = NULL;
    int count =
        scandirat(fd, ".", &entries, is_maildir ? holds_delivered_mail : is_visible, versionsort);
    if (count < 0)
        complain(visitor, EX_NOINPUT, path, g_strerror(errno));
    const MailFileSkips *skips = visitor->learning;
    bool going = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (entries[i]->d_type == DT_LNK && !is_maildir && has_folder(fd, name))
            complain(visitor, EX_NOINPUT, child, "is a link to a folder; name it to have it read");
        else if (skips && skips->is_junk_or_trash && skips->is_junk_or_trash(name))
            complain(visitor, EX_DATAERR, child,
                     "by its name, holds spam or deleted mail; name it to have it read");
        else
            going = going && walk(child, visitor, depth + 1);
        free(entries[i]);
    }
    free(entries);
    return going;
}

static bool walk(const char *path, const MailFileVisitor *visitor, int depth)
{
    /* A pipe is fine when it is named, but one found in a folder would block for ever. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | (depth > 0 ? O_NONBLOCK : 0));
    struct stat status;
    bool going = true;
    if (fd < 0 || fstat(fd, &status) != 0)
        complain(visitor, EX_NOINPUT, path, g_strerror(errno));
    else if (S_ISDIR(status.st_mode))
        going = walk_folder(fd, path, visitor, depth);
    else if (depth > 0 && !S_ISREG(status.st_mode))
        complain(visitor, EX_NOINPUT, path, "is not a regular file");
    else if (visitor->learning && is_named_as_deleted(path))
        visitor->learning->deleted++;
    else
        going = walk_file(fd, path, !lies_in_maildir(path), visitor);
    if (fd >= 0)
        close(fd);
    return going;
}

bool mail_files_walk(const char *path, const MailFileVisitor *visitor)
{
    return g_str_equal(path, "-") ? walk_file(STDIN_FILENO, path, true, visitor)
                                  : walk(path, visitor, 0);
}
