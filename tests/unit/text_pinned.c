/* Stored models hold token hashes and message digests, but not the mail that they came from. If one
 * of these values changes, every stored model silently loses what it has learned. The values are
 * those that release 1.0 gives. */
#include "text_support.h"

static const char message[] =
    "Received: from first.example.com (first.example.com [203.0.113.9]) by mx.example.org\n"
    "Received: from relay.example.net (relay.example.net [192.0.2.7]) by first.example.com\n"
    "From: Shop <shop@example.org>\n"
    "To: reader@example.net\n"
    "Subject: Ripe plums!\n"
    "Date: Mon, 4 Jan 2027 10:00:00 +0000\n"
    "Message-ID: <1@example.org>\n"
    "X-Mailer: Mailer 2.0\n"
    "Content-Type: multipart/mixed; boundary=b\n"
    "\n"
    "--b\n"
    "Content-Type: text/html; charset=utf-8\n"
    "\n"
    "<p>Only $100 today: crème, скидка, 免费, p<b>ear</b>s\n"
    "<a href=\"https://shop.example.org/basket\">here</a>\n"
    "--b\n"
    "Content-Type: application/pdf; name=prices.pdf\n"
    "Content-Transfer-Encoding: base64\n"
    "\n"
    "AAAA\n"
    "--b--\n";

static const struct {
    const char *spelling;
    uint32_t hash;
} pinned_tokens[] = {
    {"today", 0xbcce0011},
    {"crème", 0xfd60d8e1},
    {"скидка", 0xdfc4b0e1},
    {"免费", 0x19cc5d01},
    {"subject:plums", 0x458fed82},
    {"subject:!", 0x6bc0a582},
    {"opening:only", 0x46b76f13},
    {"symbol:$", 0xce1e6b35},
    {"length:under-16-words", 0xef481146},
    {"stem:toda", 0x8d5101d7},
    {"stem:скид", 0x1727dbc7},
    {"field:subject", 0x764af3a0},
    {"from:shop", 0x38590470},
    {"from:example.org", 0xa7155230},
    {"message-id:example.org", 0x4c974630},
    {"x-mailer:2.0", 0x6d1a46b0},
    {"received:192.0.2.", 0x7b5ca110},
    {"received:203.0.113.9", 0x7debfa70},
    {"received:relay.example.net", 0x3c042010},
    {"type:text/html", 0xe726deb0},
    {"charset:utf-8", 0x03f1c940},
    {"encoding:base64", 0x1f87ba30},
    {"filename:prices", 0xc42d2bd0},
    {"extension:pdf", 0x56921670},
    {"tag:p", 0xa7801ab0},
    {"trick:split-word", 0xf99e44e0},
    {"url:shop.example.org", 0x9cb60520},
    {"url-path:basket", 0xb9c7be80},
    {"url-scheme:https", 0x12813da0},
    {"pair:ripe plums", 0x87249974},
    {"pair:$100", 0xe2f82a84},
    {"shape:Aa $999", 0xf73a73d8},
    {"shape:, 字字", 0xda775b48},
    {"order:field:from field:to", 0x6a321570},
};

static const struct {
    const char *message;
    const char *digest;
} pinned_digests[] = {
    {message, "0ceb7d7844ecad4509b32b6e768b9e56"},
    {"Subject: x\n\nbody\n", "2b71e28c90a3b11014b72267fb231f32"},
    {"no header at all\n", "3c0f76c9fbf29afdbe5edcdaca6e69e3"},
};

static void test_tokens(void)
{
    g_autoptr(GHashTable) spellings = spellings_of(span_of(message));
    unsigned kinds = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(pinned_tokens); i++) {
        g_assert_cmpstr(g_hash_table_lookup(spellings, GUINT_TO_POINTER(pinned_tokens[i].hash)), ==,
                        pinned_tokens[i].spelling);
        kinds |= 1U << token_kind(pinned_tokens[i].hash);
    }
    g_assert_cmphex(kinds, ==, (2U << TOKEN_SHAPE) - 1);
}

static void test_digests(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pinned_digests); i++) {
        Digest digest = identity_of(span_of(pinned_digests[i].message), NULL);
        g_autoptr(GString) hex = g_string_new(NULL);
        for (size_t at = 0; at < sizeof digest.bytes; at++)
            g_string_append_printf(hex, "%02x", digest.bytes[at]);
        g_assert_cmpstr(hex->str, ==, pinned_digests[i].digest);
    }
}

int main(int argc, char **argv)
{
    text_test_init(&argc, &argv);
    g_test_add_func("/pinned/tokens", test_tokens);
    g_test_add_func("/pinned/digests", test_digests);
    return g_test_run();
}
