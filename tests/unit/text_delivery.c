/* A message keeps its tokens and its identity on its way from the milter to a report. */
#include "text_support.h"

#include "mime/limits.h"

#define HEADER                                                                                     \
    "From: Shop <shop@example.org>\nTo: reader@example.net\nSubject: Ripe\n\tplums\n"              \
    "Date: Mon, 4 Jan 2027 10:00:00 +0000\nMessage-ID: <1@example.org>\n"
#define MESSAGE HEADER "\nPlums are ripe.\nFrom today.\n"

enum { ROUNDS = 100 };

static const char *const field_pool[] = {
    "Subject: =?utf-8?q?cr=C3=A8me?=\n tart",
    "To:a@example.org,\n\t b@example.org",
    "X-Mailer:   Mailer 2.0  ",
    "Cc:",
    "Content-Type: multipart/alternative;\n boundary=\"b\"",
    "Content-Type: text/html",
    "Content-Transfer-Encoding: quoted-printable",
    "Content-Transfer-Encoding: base64",
};

static const char *const body_pool[] = {
    "\n",
    "\n",
    "\n--b\n",
    "\n--b--\n",
    "Content-Type: text/html\n",
    "Content-Type: message/rfc822\n",
    "Content-Transfer-Encoding: base64\n",
    "cGx1bXM",
    "=",
    "=\n",
    "ripe ",
    "plums",
    "免费",
    "\377",
    "<p hidden>",
    "</p>",
    "<!--",
    "-->",
    "&eacute",
    "http://example.org/a",
    "\nFrom here",
    " ",
};

static const char *pick(GRand *random, const char *const *pool, size_t count)
{
    return pool[g_rand_int_range(random, 0, (gint32)count)];
}

static GString *random_body(GRand *random)
{
    GString *body = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 60); i > 0; i--) {
        const char *piece = pick(random, body_pool, G_N_ELEMENTS(body_pool));
        int luck = g_rand_int_range(random, 0, 400);
        append_times(body, piece, luck == 0 ? 40000 : 1);
        if (luck < 8) { /* a line end near the end of the line buffer */
            g_string_append_c(body, '\n');
            append_times(body, " ", LIMIT_LINE_BYTES - (size_t)luck / 2 - 2);
            g_string_append(body, "a=\n");
        }
    }
    return body;
}

static bool same_identity(Span a, Span b, GRand *random)
{
    Digest first = identity_of(a, NULL);
    Digest second = identity_of(b, random);
    return memcmp(first.bytes, second.bytes, sizeof first.bytes) == 0;
}

static void assert_alike(Span original, Span copy, GRand *random)
{
    g_autoptr(Tokens) expected = tokens_of(original, NULL);
    g_autoptr(Tokens) tokens = tokens_of(copy, random);
    g_assert_true(same_tokens(expected, tokens));
    g_assert_true(same_identity(original, copy, random));
}

static void append_with_crlf(GString *out, const GString *text)
{
    for (size_t i = 0; i < text->len; i++) {
        if (text->str[i] == '\n')
            g_string_append_c(out, '\r');
        g_string_append_c(out, text->str[i]);
    }
}

static void check_random_message(GRand *random)
{
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GString) milter = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 1, 6); i > 0; i--) {
        const char *field = pick(random, field_pool, G_N_ELEMENTS(field_pool));
        int name_size = (int)strcspn(field, ":");
        g_string_append_printf(file, "%s\n", field);
        g_string_append_printf(milter, "%.*s: %s\r\n", name_size, field, field + name_size + 1);
    }
    g_autoptr(GString) body = random_body(random);
    g_string_prepend_c(body, '\n');
    g_string_append(file, body->str);
    append_with_crlf(milter, body);
    g_autoptr(GString) saved = g_string_new("\357\273\277From a@example.org Mon Jan  4 2027\r\n");
    append_with_crlf(saved, file);
    assert_alike(span_of_string(file), span_of_string(file), random);
    assert_alike(span_of_string(file), span_of_string(milter), random);
    assert_alike(span_of_string(file), span_of_string(saved), random);
}

static void *check_random_messages(void *seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
    for (int i = 0; i < ROUNDS; i++)
        check_random_message(random);
    return NULL;
}

static void test_every_view(void)
{
    GThread *other = g_thread_new(NULL, check_random_messages, GUINT_TO_POINTER(1));
    check_random_messages(GUINT_TO_POINTER(2));
    g_thread_join(other);
}

static void test_fields_without_tokens(void)
{
    static const char *const added[] = {
        "Return-Path",          "Delivered-To",    "X-Original-To",
        "X-Spam-Flag",          "x-spam-status",   "X-Hamsift",
        "X-Rspamd-Queue-Id",    "X-Spamd-Result",  "X-Bogosity",
        "X-DSPAM-Result",       "X-CRM114-Status", "X-Virus-Scanned",
        "X-Microsoft-Antispam", "Status",          "X-Status",
        "X-Keywords",           "X-UID",           "X-Mozilla-Status",
        "Content-Length",       "Delivery-Date",   "X-OriginalArrivalTime",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++) {
        g_autofree char *copy =
            g_strdup_printf("%s: yes\n" HEADER "%s: no\n\nx", added[i], added[i]);
        assert_alike(span_of(HEADER "\nx"), span_of(copy), NULL);
    }
}

static void test_dates_give_no_tokens(void)
{
    static const char *const dates[] = {"Mon, 4 Jan 2027 10:00:00 +0000 (UTC)",
                                        "25 Dec 1999 23:59 EST"};
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(dates); i++) {
        g_autofree char *message = g_strdup_printf(
            "Received: from a.example.org; %s\nReceived: by b.example.org %s\nX-Sent: %s\n%s\nx",
            dates[i], dates[i], dates[i], i ? "Date: 1 Feb 2001\nTo: a\n" : "To: a\n");
        g_ptr_array_add(tokens, tokens_of(span_of(message), NULL));
    }
    g_assert_true(same_tokens(tokens->pdata[0], tokens->pdata[1]));
}

static void test_identity(void)
{
    static const struct {
        const char *old;
        const char *new;
        bool same;
    } edits[] = {
        {"From: ", "Received: by mx.example.net\nFrom: ", true},
        {"From: ", "\n\nFROM:", true},
        {"Ripe\n\tplums", "Ripe plums ", true},
        {"\nFrom today", "\n>From today", true},
        {"today.\n", "today.\n\n\n", true},
        {"today.\n", "today.", true},
        {"shop@", "shops@", false},
        {"reader@", "other@", false},
        {"plums", "pears", false},
        {"10:00", "10:01", false},
        {"<1@", "<2@", false},
        {"today", "now", false},
        {"ripe.\n", "ripe.", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) copy = g_string_new(MESSAGE);
        g_assert_cmpuint(g_string_replace(copy, edits[i].old, edits[i].new, 1), ==, 1);
        g_assert_cmpint(same_identity(span_of(MESSAGE), span_of_string(copy), NULL), ==,
                        edits[i].same);
    }
}

static void test_identity_covers_the_middle(void)
{
    g_autoptr(GString) message = g_string_new(MESSAGE);
    append_times(message, "padding\n", 200000);
    g_autofree char *copy = g_strdup(message->str);
    copy[message->len / 2] = '!';
    g_assert_false(same_identity(span_of_string(message), span_of(copy), NULL));
}

static void test_attached(void)
{
    static const char original[] = HEADER "Content-Type: multipart/mixed; boundary=in\n\n--in\n"
                                          "Content-Type: message/rfc822\n\n" MESSAGE "--in--\n";
    g_autoptr(GString) wrapper = g_string_new("Content-Type: multipart/mixed; boundary=b\n\n");
    g_string_append_printf(wrapper, "--b\n\nSee these.\n--b\nContent-Type: message/rfc822\n\n%s\n",
                           original);
    static const char *const types[] = {"message/rfc822", "application/octet-stream; name=a.EML",
                                        "text/plain; name*=utf-8''a%2Eeml"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_string_append_printf(
            wrapper, "--b\nContent-Type: %s\nContent-Transfer-Encoding: base64\n\n", types[i]);
        append_base64(wrapper, span_of(original), 76);
    }
    g_string_append(wrapper, "--b\nContent-Type: message/rfc822\n\n\n--b--\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) found = attached_to(span_of_string(wrapper), random);
    g_assert_cmpuint(found->len, ==, 1 + G_N_ELEMENTS(types));
    for (guint i = 0; i < found->len; i++)
        assert_alike(span_of(original), span_of_string(found->pdata[i]), NULL);
    g_autoptr(GPtrArray) none = attached_to(span_of(MESSAGE), NULL);
    g_assert_cmpuint(none->len, ==, 0);
}

int main(int argc, char **argv)
{
    text_test_init(&argc, &argv);
    g_test_add_func("/delivery/every-view-concurrent", test_every_view);
    g_test_add_func("/delivery/fields-without-tokens", test_fields_without_tokens);
    g_test_add_func("/delivery/dates", test_dates_give_no_tokens);
    g_test_add_func("/delivery/identity", test_identity);
    g_test_add_func("/delivery/identity-covers-the-middle", test_identity_covers_the_middle);
    g_test_add_func("/delivery/attached", test_attached);
    return g_test_run();
}
