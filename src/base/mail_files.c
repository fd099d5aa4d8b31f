#include "base/mail_files.h"

#include "base/error.h"
#include "base/protocol.h"
#include "base/textfile.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    FROM_LINE_MAX = 1024,
    FOLDER_DEPTH_MAX = 32,
};

#define FROM "From "

typedef struct File {
    const char *name;
    const MailFileVisitor *visitor;
    GString *buffer;
    size_t start;    /* of the current message in the buffer */
    size_t searched; /* no later message starts before this */
    unsigned messages;
} File;

static void complain(const MailFileVisitor *visitor, int code, const char *name, const char *why)
{
    g_autoptr(GError) error = NULL;
    fail(&error, code, "%s: %s", name, why);
    visitor->problem(visitor->context, error);
}

/* Not every writer quotes "From " in a body, so a separator must also carry a time of day, or be
 * followed by a header field after a single word. */
static bool is_separator(const char *line, const char *end)
{
    size_t size = MIN((size_t)(end - line), FROM_LINE_MAX);
    if (size < strlen(FROM) || memcmp(line, FROM, strlen(FROM)) != 0)
        return false;
    static GRegex *shape;
    if (g_once_init_enter(&shape))
        g_once_init_leave(&shape,
                          g_regex_new("From (?:[^\\n]* \\d?\\d:\\d\\d[^\\n]*|\\S*[ \\r]*)\\n"
                                      ">?(?:[!-9;-~]+[ \\t]*:|From )",
                                      G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL));
    return g_regex_match_full(shape, line, (gssize)size, 0, 0, NULL, NULL);
}

static bool visit(File *file, size_t end)
{
    bool is_alone = ++file->messages == 1 && end == file->buffer->len;
    g_autofree char *numbered =
        is_alone ? NULL : g_strdup_printf("%s:%u", file->name, file->messages);
    size_t start = file->start;
    file->start = end;
    return file->visitor->message(file->visitor->context, numbered ? numbered : file->name,
                                  file->buffer->str + start, end - start);
}

/* Visits each message whose successor starts before `limit`, and drops it from the buffer. */
static bool visit_finished(File *file, size_t limit)
{
    const char *text = file->buffer->str;
    const char *end = text + file->buffer->len;
    while (file->searched < limit) {
        const char *at = text + file->searched;
        const char *found = memmem(at, (size_t)(end - at), "\n" FROM, strlen("\n" FROM));
        file->searched = found ? MIN((size_t)(found + 1 - text), limit) : limit;
        if (found && found < text + limit && is_separator(found + 1, end) &&
            !visit(file, file->searched))
            return false;
    }
    g_string_erase(file->buffer, 0, (gssize)file->start);
    file->searched -= file->start;
    file->start = 0;
    return true;
}

/* Reads until the buffer has grown by `READ_SIZE` or the file ends. Returns the growth, or -1. */
static ssize_t fill(int fd, GString *buffer)
{
    size_t had = buffer->len;
    size_t got = 0;
    ssize_t step = 1;
    g_string_set_size(buffer, had + READ_SIZE);
    while (got < READ_SIZE && (step = read(fd, buffer->str + had + got, READ_SIZE - got)) > 0)
        got += (size_t)step;
    g_string_set_size(buffer, had + got);
    return step < 0 ? -1 : (ssize_t)got;
}

/* The forms in which people keep mail that would otherwise be learned as noise. */
static const char *why_unreadable(const GString *buffer)
{
    const char *start = buffer->str;
    static const char *const packed[] = {"\x1f\x8b", "BZh9", "\xfd\x37zXZ", "(\xb5/\xfd", "PK\3\4"};
    for (size_t i = 0; i < G_N_ELEMENTS(packed); i++)
        if (g_str_has_prefix(start, packed[i]))
            return "is compressed; unpack it first";
    if (g_str_has_prefix(start, "\xff\xfe") || g_str_has_prefix(start, "\xfe\xff"))
        return "is UTF-16 text; save the message's source as it came";
    if (g_str_has_prefix(start, "\xd0\xcf\x11\xe0") || g_str_has_prefix(start, "!BDN"))
        return "is in Outlook's own format; save the mail as .eml or mbox";
    const char *line_end = strchr(start, '\r');
    if (line_end && strchr(line_end + 1, '\r') && !memchr(start, '\n', buffer->len))
        return "has lines that end in CR alone; convert it with: tr '\\r' '\\n'";
    return NULL;
}

/* Memory follows the largest message, not the file. */
static bool walk_file(int fd, const char *name, bool may_be_mbox, const MailFileVisitor *visitor)
{
    g_autoptr(GString) buffer = g_string_sized_new(READ_SIZE);
    File file = {.name = name, .visitor = visitor, .buffer = buffer};
    ssize_t got = fill(fd, buffer);
    const char *refusal = why_unreadable(buffer);
    size_t lead = g_str_has_prefix(buffer->str, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    lead += strspn(buffer->str + lead, " \t\r\n");
    bool is_mbox = may_be_mbox && g_str_has_prefix(buffer->str + lead, FROM);
    if (is_mbox)
        file.start = file.searched = lead;
    for (; got == READ_SIZE && !refusal; got = fill(fd, buffer)) {
        if (is_mbox && !visit_finished(&file, buffer->len - FROM_LINE_MAX))
            return false;
        if (!is_mbox && buffer->len > PROTOCOL_MESSAGE_MAX)
            refusal = "is larger than the limit of 256 MB for one message";
    }
    if (got < 0)
        complain(visitor, EX_IOERR, name, g_strerror(errno));
    else if (refusal)
        complain(visitor, EX_DATAERR, name, refusal);
    else if (!is_mbox && lead == buffer->len)
        complain(visitor, EX_DATAERR, name, "is empty");
    else
        return (!is_mbox || visit_finished(&file, buffer->len)) && visit(&file, buffer->len);
    return true;
}

static bool has_folder(int fd, const char *name)
{
    struct stat status;
    return fstatat(fd, name, &status, 0) == 0 && S_ISDIR(status.st_mode);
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
    struct dirent **entries = NULL;
    int count =
        scandirat(fd, ".", &entries, is_maildir ? holds_delivered_mail : is_visible, versionsort);
    if (count < 0)
        complain(visitor, EX_NOINPUT, path, g_strerror(errno));
    bool going = true;
    for (int i = 0; i < count; i++) {
        g_autofree char *child = g_build_filename(path, entries[i]->d_name, NULL);
        bool loops =
            entries[i]->d_type == DT_LNK && !is_maildir && has_folder(fd, entries[i]->d_name);
        if (loops)
            complain(visitor, EX_NOINPUT, child, "is a link to a folder; name it to have it read");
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
