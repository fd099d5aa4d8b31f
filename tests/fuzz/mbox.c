/* Splitting an mbox loses and repeats no byte, and cuts at the same places wherever the reads of
 * the file happen to end. */
#include "base/mbox.h"
#include "base/mail_files.h"
#include "base/mail_shape.h"
#include "scratch.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 }; /* as in mail_files.c */

#define SEPARATOR "From a Tue Nov 14 22:13:20 2023\nTo: b\n\n"

typedef struct Split {
    GString *joined;
    GArray *sizes;
    unsigned problems;
} Split;

static void split_clear(Split *split)
{
    g_string_free(split->joined, TRUE);
    g_array_unref(split->sizes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Split, split_clear)

static bool take_message(void *context, const char *name G_GNUC_UNUSED, const char *bytes,
                         size_t size)
{
    Split *split = context;
    g_assert(size > 0 && (split->sizes->len == 0 || memcmp(bytes, "From ", 5) == 0));
    g_string_append_len(split->joined, bytes, (gssize)size);
    g_array_append_val(split->sizes, size);
    return true;
}

static void take_problem(void *split, const GError *error G_GNUC_UNUSED)
{
    ((Split *)split)->problems++;
}

/* Splits `data`, after a first message of `lead` bytes unless that is 0. */
static Split split_after(size_t lead, const uint8_t *data, size_t size)
{
    g_autoptr(GString) file = g_string_new(lead ? SEPARATOR : "");
    g_string_set_size(file, lead);
    if (lead)
        memset(file->str + strlen(SEPARATOR), '\n', lead - strlen(SEPARATOR));
    g_string_append_len(file, (const char *)data, (gssize)size);
    int fd = memfd_create("mbox", 0);
    g_assert(pwrite(fd, file->str, file->len, 0) == (ssize_t)file->len);
    Split split = {g_string_new(""), g_array_new(FALSE, FALSE, sizeof(size_t)), 0};
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_assert(mail_files_walk(path, &(MailFileVisitor){take_message, take_problem, &split, NULL}));
    close(fd);

    /* A refused message is left out, and so is an IMAP server's own first one. */
    if (split.problems > 0 || mbox_is_folder_data(mail_shape_skip_lead(span_of_string(file))))
        return split;
    size_t skipped = file->len - split.joined->len;
    g_assert(skipped <= strspn(file->str, "\xef\xbb\xbf \t\r\n\f"));
    g_assert(memcmp(file->str + skipped, split.joined->str, split.joined->len) == 0);
    return split;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > READ_SIZE / 2)
        return 0;
    Span bytes = {(const char *)data, size};
    g_assert(mail_shape_why_not_mail(bytes) || !mail_shape_why_not_text(bytes));
    mbox_is_deleted(bytes);
    Split alone = split_after(0, data, size);
    split_clear(&alone);
    g_auto(Split) early = split_after(2 * strlen(SEPARATOR), data, size);
    g_auto(Split) astride = split_after(READ_SIZE - size / 2, data, size);
    g_assert(early.sizes->len == astride.sizes->len);
    for (guint i = 1; i < early.sizes->len; i++)
        g_assert(g_array_index(early.sizes, size_t, i) == g_array_index(astride.sizes, size_t, i));
    return 0;
}
