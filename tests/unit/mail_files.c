/* Where a file is cut into messages. */
#include "base/mail_files.h"

#include <string.h>
#include <unistd.h>

#define SEPARATOR "From a@example.org Tue Nov 14 22:13:20 2023\n"
#define PATCH "From 0a1b Mon Sep 17 00:00:00 2001\n"

static bool keep(void *found, const char *name G_GNUC_UNUSED, const char *bytes, size_t size)
{
    g_ptr_array_add(found, g_strndup(bytes, size));
    return true;
}

static void refuse(void *found G_GNUC_UNUSED, const GError *error)
{
    g_assert_no_error(error);
}

/* The file is `lead` and then `messages`, which must come out again as they are. */
static void assert_split(const char *lead, const char *const *messages)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_autofree char *joined = g_strjoinv("", (char **)messages);
    g_autofree char *text = g_strconcat(lead, joined, NULL);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_assert_true(mail_files_walk(path, &(MailFileVisitor){keep, refuse, found, NULL}));
    unlink(path);
    g_ptr_array_add(found, NULL);
    g_assert_true(g_strv_equal((const char *const *)found->pdata, messages));
}

static void test_separators(void)
{
    static const struct {
        const char *lead;
        const char *messages[4];
    } cases[] = {
        {"", {"To: b\n\n" SEPARATOR "To: c\n"}},
        {"", {"From: a\n\nFrom here on\nNote: x\n"}},
        {"", {SEPARATOR "To: b\n\nFrom here on, all is text.\nNote: x\n\n", SEPARATOR "To: c"}},
        {"", {SEPARATOR "To: b\n\nFrom 9:30 on\nwe are open.\n"}},
        {"", {SEPARATOR "To: b\n\n>" SEPARATOR "To: c\n"}},
        {"", {SEPARATOR "To: b\n\nno blank line\n", SEPARATOR "To: c\n"}},
        {"", {"From - \nTo: b\n\n", "From MAILER-DAEMON\nTo: c\n\n", "From \nTo: d\n"}},
        {"", {SEPARATOR "To: b\n\nFrom 0a1b Mon Sep 17 00:00:00 2001\nFrom: c\n"}},
        {"", {PATCH "To: b\n\n", PATCH "To: c\n"}},
        {"", {SEPARATOR "Content-Length: 50\n\n" SEPARATOR "To: c\n"}},
        {"", {SEPARATOR "content-length: 50\n\n" SEPARATOR "To: c\n\n", SEPARATOR "To: d\n"}},
        {"", {SEPARATOR "Content-Length: 49999\n\n", SEPARATOR "To: c\n\n", SEPARATOR "To: d\n"}},
        {"", {SEPARATOR "Content-Length: 47\n\n", SEPARATOR "To: c\n\n", SEPARATOR "To: d\n"}},
        {"", {SEPARATOR "Content-Length: -1\n\n", SEPARATOR "To: c\n"}},
        {"\xef\xbb\xbf\r\n ",
         {"From a 1:02:03\r\nTo: b\r\n\r\n", "From a 1:02 2027 \r\nTo: c\r\n"}},
        {"", {SEPARATOR "To: b\n\nFrom Bob at 1:02\nPS: a time alone is no date\n"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_split(cases[i].lead, cases[i].messages);
}

/* The file is read 64 KB at a time, and the last 1 KB of each piece waits for the next. */
static void test_separator_at_every_offset_near_a_read(void)
{
    for (size_t edge = 63 * 1024L; edge <= 64 * 1024L; edge += 1024) {
        for (size_t size = edge - 120; size < edge; size++) {
            g_autofree char *body = g_strnfill(size, 'x');
            g_autofree char *message = g_strconcat(SEPARATOR "To: b\n\n", body, "\n\n", NULL);
            assert_split("", (const char *[]){message, message, SEPARATOR "To: c\n", NULL});
        }
    }
}

/* Bodies of random sizes quote a separator, and only Content-Length tells where they end. */
static void test_content_length_across_reads(void)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 30; round++) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        for (int i = 0; i < 6; i++) {
            g_autofree char *text = g_strnfill((size_t)g_rand_int_range(chance, 0, 50000), 'x');
            g_autofree char *body =
                g_strconcat(text, "\n\n" SEPARATOR "To: c\n\n", text, "\n", NULL);
            g_autofree char *message =
                g_strdup_printf(SEPARATOR "Content-Length: %zu\n\n%s\n", strlen(body), body);
            g_strv_builder_add(builder, message);
        }
        g_auto(GStrv) messages = g_strv_builder_end(builder);
        assert_split("", (const char *const *)messages);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mailbox/separators", test_separators);
    g_test_add_func("/mailbox/read-boundaries", test_separator_at_every_offset_near_a_read);
    g_test_add_func("/mailbox/content-length", test_content_length_across_reads);
    return g_test_run();
}
