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

#define ARRIVAL "Received: from helo.example.net (name.example.net [192.0.2.1])"
#define EARLIER "Received: from pc ([10.1.1.1]) by helo.example.net\n"

static void test_hops_after_the_milter(void)
{
    static const char *const later[] = {
        "from mx.example.org by mx.example.org with LMTP id L1\n\t(envelope-from <a@example.net>)",
        "from mx.example.org ([203.0.113.5])\n\tby store.example.org with LMTPS\n\tid 1",
        "from localhost (localhost [127.0.0.1])\n\tby mx.example.org (Postfix) with ESMTP id 2",
        "from mx.example.org ([::1]) by localhost (mx [::1]) (amavisd-new, port 10024) with ESMTP",
        "from scanner.example.org (scanner.example.org [172.20.0.4]) by mx.example.org",
        "from mx.example.org (mx.example.org [IPv6:fd00::4]) by store.example.org",
        "by mx.example.org (Postfix, from userid 120) id 3",
        "(from filter@localhost) by mx.example.org (8.17.1/8.17.1/Submit) id 4",
    };
    g_autoptr(GString) copy = g_string_new(
        ARRIVAL "\n\t(using TLSv1.3) (Client CN \"[127.0.0.1] with LMTP\")\n\tby mx.example.org "
                "(Postfix) with ESMTPS id 5\n\tfor <reader@example.org>; 4 Jan\n" EARLIER MESSAGE);
    for (size_t i = 0; i < G_N_ELEMENTS(later); i++) {
        g_autofree char *field = g_strdup_printf("Received: %s; 4 Jan 2027\n", later[i]);
        g_string_prepend(copy, field);
        assert_alike(span_of(ARRIVAL "\n" EARLIER MESSAGE), span_of_string(copy), NULL);
    }
}

static const TextCase hops[] = {
    {"client", SPAN("helo.example.net (name.example.com [192.0.2.1]) by mx.example.org"),
     "received:helo.example.net received:name.example.com received:192.0.2.1 received:192.0. "
     "-received:mx.example.org -received:unknown"},
    {"no-name", SPAN("pc ([192.0.2.1]) by mx"), "received:pc received:unknown"},
    {"unconfirmed-name", SPAN("pc (root@name.example.com [192.0.2.1] (may be forged)) by mx"),
     "received:unknown -received:name.example.com -received:root"},
    {"login", SPAN("pc (root@name.example.com [192.0.2.1]) by mx"),
     "received:name.example.com -received:root"},
    {"ipv6", SPAN("pc (unknown [IPv6:2001:DB8:1:2:0:0:0:3]) by mx"),
     "received:2001:db8:: received:2001:db8:1:: received:2001:db8:1:2::"},
    {"address-first", SPAN("[192.0.2.1] (helo=pc) by mx"), "received:192.0.2.1"},
    {"helo-claims-loopback", SPAN("[127.0.0.1] (unknown [192.0.2.1]) by mx\nReceived: from x"),
     "received:192.0.2.1"},
    {"only-hop-is-private", SPAN("pc (unknown [10.0.0.7]) by mx"), "received:10.0.0.7"},
    {"earlier-hop", SPAN("a (unknown [192.0.2.1])\nReceived: from pc ([10.0.0.7]) by relay"),
     "received:10.0.0.7 received:relay"},
};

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
    g_test_add_func("/delivery/hops-after-the-milter", test_hops_after_the_milter);
    add_cases("hops", "Received: from ", hops, G_N_ELEMENTS(hops));
    g_test_add_func("/delivery/identity", test_identity);
    g_test_add_func("/delivery/identity-covers-the-middle", test_identity_covers_the_middle);
    g_test_add_func("/delivery/attached", test_attached);
    return g_test_run();
}
