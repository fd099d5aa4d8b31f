/* Input that crashes or stalls ordinary parsers is read, and padding does not hide the text. */
#include "text_support.h"

#include "mime/kept_mail.h"
#include "tokens/token_log.h"

#include <pthread.h>

#define HTML "Content-Type: text/html\n\n"
#define MIXED "Content-Type: multipart/mixed; boundary=b\n"
#define SECRET "Content-Transfer-Encoding: base64\n\ncGx1bXM=\n" /* plums */

enum { SMALL_STACK = 512 << 10, MAIL_BYTES = 432 << 10 };

/* The message is `start`, then each filler many times over, then `end`. */
typedef struct Flood {
    const char *name;
    const char *start;
    const char *fillers[2];
    const char *end;
    const char *expected;
} Flood;

static const Flood floods[] = {
    {"nested-groups", "To: ", {"a:"}, "\n" SECRET, "plums limit:field-size"},
    {"inner-nested-groups", "Content-Type: message/rfc822\n\nTo: ", {"a:"}, "\n" SECRET, "plums"},
    {"addresses", "To: ", {"a,"}, "\n" SECRET, "plums limit:field-size"},
    {"open-words", "Subject: ", {"=?utf-8?q?"}, "\n" SECRET, "plums limit:field-size"},
    {"open-words-in-type", "Content-Type: text/plain; name=", {"=?a?b?"}, "\n" SECRET, "plums"},
    {"folds", "Subject:", {"\n "}, "pears\n" SECRET, "pears plums"},
    {"fields", "", {"A: b\n"}, "Subject: pears\n" SECRET, "pears plums limit:header-size"},
    {"subjects", "", {"Subject: a\n"}, SECRET, "plums limit:header-size"},
    {"empty-parts", MIXED "\n", {"--b\n"}, SECRET, "plums limit:parts"},
    {"parts", MIXED "\n--b\n\npears\n", {"--b\n\na\n"}, "--b\n" SECRET, "pears plums limit:parts"},
    {"named-parts",
     MIXED "\n",
     {"--b\nContent-Type: a/b; name==?x?q?\377?==?y?q?\377?==?x?q?\377?=\n"},
     "--b\n" SECRET,
     "plums limit:parts"},
    {"alternatives",
     "Content-Type: multipart/alternative; boundary=b\n\n",
     {"--b\n\na\n", "--b\nContent-Type: text/html\n\n\ufdfa\n"},
     "--b\n" SECRET,
     "plums"},
    {"nested-parts", "", {MIXED "\n--b\n"}, SECRET, "plums"},
    {"nested-messages", "", {"Content-Type: message/rfc822\n\n"}, SECRET, "plums"},
    {"nested-encoded-messages",
     "",
     {"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n"},
     "plums",
     "plums limit:nesting"},
    {"blank-lines", "To: a\n\npears", {"\n"}, "plums", "pears plums limit:text-size"},
    {"one-word", "\npears ", {"a"}, " plums", "pears plums limit:word-size"},
    {"marks", "\npears a", {"\u0316\u0301"}, " plums", "pears plums limit:combining-marks"},
    {"expansion", "\npears ", {"\ufdfa"}, " plums", "pears plums"},
    {"thai", "\npears ", {"กา"}, " plums", "pears plums"},
    {"overrides", "\npears ", {"\342\200\256a\342\200\254"}, " plums", "pears plums"},
    {"links", "\npears ", {"www.a://"}, " plums", "pears plums"},
    {"attributes", HTML "<p ", {"a=b "}, ">plums", "plums -b"},
    {"stray-end-tags", HTML, {"<b>a ", "</i>a "}, "plums", "plums limit:html-depth"},
    {"empty-tags", HTML, {"<b>", "</i>"}, "plums", "plums -b -i"},
    {"misnested-tags", HTML, {"<i><font color=red></i>a "}, "plums", "plums limit:html-depth"},
    {"open-comments", HTML, {"<!-- >"}, "plums", "plums"},
    {"open-styles", HTML, {"<style>"}, "plums", "plums"},
    {"long-style",
     HTML "pears <style>",
     {"td{margin:0}\n"},
     "</style>plums",
     "pears plums -margin"},
    {"entities", HTML, {"&aa&bb&cc&dd&ee&ff&gg&hh&ii&jj&kk&ll&mm&nn&oo&pp&qq"}, " plums", "plums"},
    {"attachment",
     MIXED "\n--b\nContent-Type: image/png\n\n",
     {"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n"},
     "--b\n" SECRET,
     "plums -limit:text-size"},
    {"iso-2022-jp",
     "Content-Type: text/plain; charset=iso-2022-jp\n\n",
     {"\033$B;3;3;3;3;3\033(B\n"},
     "\033$BL5NA\033(B",
     "無料 -3"},
};

static size_t kept_size(Span message)
{
    g_autoptr(Mail) mail = mail_new();
    mail_feed(mail, message.bytes, message.size);
    Kept kept = mail_finish(mail);
    size_t size = kept.fields.size;
    for (size_t i = 0; i < kept.parts->count; i++)
        size += sizeof(Part) + kept.parts->list[i]->capacity;
    return size;
}

/* With "-m perf" the floods have 10 MB, and g_test reports how long each takes to read. */
static void *read_flood(void *data)
{
    const Flood *flood = data;
    size_t size = g_test_perf() ? 10 << 20 : 1 << 20;
    size_t fillers = flood->fillers[1] ? 2 : 1;
    g_autoptr(GString) message = g_string_new(flood->start);
    for (size_t i = 0; i < fillers; i++)
        append_times(message, flood->fillers[i], size / fillers / strlen(flood->fillers[i]));
    g_string_append(message, flood->end);
    g_assert_cmpuint(kept_size(span_of_string(message)), <, MAIL_BYTES);
    clock_t start = clock();
    assert_tokens(span_of_string(message), flood->expected);
    if (g_test_perf())
        g_test_message("%s: %ld ms", flood->name, (clock() - start) * 1000 / CLOCKS_PER_SEC);
    return NULL;
}

static void test_flood(gconstpointer flood)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK);
    pthread_t thread;
    g_assert_cmpint(pthread_create(&thread, &attributes, read_flood, (void *)flood), ==, 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void test_deep_nesting(void)
{
    g_autoptr(GString) message = g_string_new(NULL);
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(message, "Content-Type: multipart/mixed; boundary=%d\n\n--%d\n", i,
                               i);
    g_string_append(message, SECRET "--0\n\npears");
    assert_tokens(span_of_string(message), "plums pears limit:nesting");
}

static void test_text_between_small_parts(void)
{
    g_autoptr(GString) message = g_string_new(MIXED "\n");
    append_times(message, "--b\n\na\n", 1000);
    g_string_append(message, "--b\n" SECRET);
    append_times(message, "--b\n\na\n", 1000);
    assert_tokens(span_of_string(message), "plums limit:parts");
}

static void test_large_parts_share_the_limit(void)
{
    g_autoptr(GString) message = g_string_new(MIXED "\n");
    for (int i = 0; i < 20; i++) {
        g_string_append_printf(message, "--b\n\nhead%d\n", i);
        append_times(message, "some padding\n", 8000);
        g_string_append_printf(message, "tail%d\n", i);
    }
    append_times(message, "--b\n\na\n", LIMIT_PARTS - 21);
    assert_tokens(span_of_string(message), "head0 tail0 head9 tail9 head19 tail19 -ing -so");
    g_assert_cmpuint(kept_size(span_of_string(message)), <, MAIL_BYTES);
}

static void test_cut_utf16(void)
{
    g_autoptr(GString) text = g_string_new("\ufeffpears ");
    append_times(text, "padding ", 30001);
    g_string_append(text, "plums");
    gsize size;
    g_autofree char *wide = g_convert(text->str, -1, "UTF-16BE", "UTF-8", NULL, &size, NULL);
    g_autoptr(GString) message = g_string_new("Content-Transfer-Encoding: base64\n\n");
    append_base64(message, (Span){wide, size}, 75);
    assert_tokens(span_of_string(message), "pears plums limit:text-size");
}

static void test_large_page_is_read_whole(void)
{
    static const char row[] = "<tr><td style=\"padding:0 24px;color:#333333\">&nbsp;</td></tr>\n";
    g_autoptr(GString) message = g_string_new(HTML "<table>");
    append_times(message, row, (180 << 10) / strlen(row));
    g_string_append(message, "<tr><td>plums");
    append_times(message, row, (20 << 10) / strlen(row));
    assert_tokens(span_of_string(message), "plums -limit:text-size -limit:html-depth");
}

static void test_many_attributes(void)
{
    g_autoptr(GString) message = g_string_new(HTML "<p ");
    append_times(message, "a=b ", 50000);
    g_string_append(message, ">plums");
    assert_tokens(span_of_string(message), "plums limit:html-attributes");
}

static void test_text_between_blanks(void)
{
    static const struct {
        const char *header, *opener, *blank, *closer;
    } cases[] = {
        {"\n", "", " \t\n", ""},
        {"\n", "", "-=*\n", ""},
        {"Content-Type: text/plain; charset=utf-8\n\n", "", "\u00a0\u200c\n", ""},
        {HTML, "", "<div class=a><br></div>&nbsp;&#8204;\n", ""},
        {HTML, "", "<a href=\"https://example.org/\"></a>", ""},
        {HTML, "<!--", "a <b>remark</b>\n", "-->"},
        {HTML, "<style>", "td > b { margin: 0 }\n", "</style>"},
        {HTML, "<img src=\"data:image/png;base64,", "AAAAAAAA", "\">"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) message = g_string_new(cases[i].header);
        for (int word = 0; word < 3; word++) {
            g_string_append(message, cases[i].opener);
            append_times(message, cases[i].blank, LIMIT_HTML_BYTES / strlen(cases[i].blank));
            g_string_append_printf(message, "%s plums%d ", cases[i].closer, word);
        }
        g_test_message("%s", cases[i].blank);
        assert_tokens(span_of_string(message), "plums0 plums1 plums2 -remark -margin");
    }
}

static void test_attachments_leave_the_body_its_share(void)
{
    static const char *const attachments[] = {
        "--b\nContent-Disposition: attachment\n\n",
        "--b\nContent-Type: text/html; name=a.html\n\n",
        "--b\nContent-Type: message/rfc822\n\nTo: a\n\n",
    };
    for (size_t kind = 0; kind < G_N_ELEMENTS(attachments); kind++) {
        g_autoptr(GString) message = g_string_new(MIXED "\n");
        for (int part = 0; part < 7; part++) {
            g_string_append(message, part == 3 ? "--b\n\nripe pears\n" : attachments[kind]);
            append_times(message, "some padding\n", 4500);
            g_string_append(message, part == 3 ? "plums\n" : "");
            append_times(message, "some padding\n", 4500);
        }
        assert_tokens(span_of_string(message), "plums opening:ripe stem:pear limit:text-size");
    }
}

static void test_many_rules(void)
{
    g_autoptr(GString) message = g_string_new(HTML "<style>");
    for (int i = 0; i <= LIMIT_STYLE_RULES; i++)
        g_string_append_printf(message, ".c%d{display:none}", i);
    g_string_append(message, "</style>pl<b class=c7>qq</b>ums");
    assert_tokens(span_of_string(message), "plums limit:style-rules");
}

static void test_many_tokens(void)
{
    g_autoptr(GString) message = g_string_new("\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 40000; i++)
        g_string_append_unichar(message, (gunichar)g_rand_int_range(random, 0x4e00, 0x9fa0));
    assert_tokens(span_of_string(message), "limit:tokens");
    g_autoptr(Tokens) tokens = tokens_of(span_of_string(message), NULL);
    g_autoptr(Tokens) valid = tokens_unpack(tokens->hashes, tokens_packed_size(tokens));
    g_assert_nonnull(valid);
}

/* Two tokens whose hashes share their top bits, in turn: too much for the quick sort. */
static void test_crowded_hashes(void)
{
    enum { KEYS = 4000, LOW_BITS = 14, REPEATS = 250 };
    g_autoptr(TokenSet) set = token_set_new(NULL);
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    guint pair[2] = {0};
    for (guint key = 1; key <= KEYS; key++) {
        void *top = GUINT_TO_POINTER(token_set_add_key(set, &NO_PREFIX, key) >> LOW_BITS);
        if (g_hash_table_contains(keys, top)) {
            pair[0] = GPOINTER_TO_UINT(g_hash_table_lookup(keys, top));
            pair[1] = key;
        }
        g_hash_table_insert(keys, top, GUINT_TO_POINTER(key));
    }
    g_assert_cmpuint(pair[0], >, 0);
    for (int i = 0; i < 2 * REPEATS; i++)
        token_set_add_key(set, &NO_PREFIX, pair[i % 2]);
    g_autoptr(Tokens) tokens = token_set_finish(set);
    size_t repeated = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        g_assert_true(i == 0 || tokens->hashes[i - 1] < tokens->hashes[i]);
        repeated += tokens->occurrences[i] == REPEATS + 1;
    }
    g_assert_cmpuint(repeated, ==, 2);
}

int main(int argc, char **argv)
{
    text_test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(floods); i++) {
        g_autofree char *path = g_strconcat("/flood/", floods[i].name, NULL);
        g_test_add_data_func(path, &floods[i], test_flood);
    }
    g_test_add_func("/limits/deep-nesting", test_deep_nesting);
    g_test_add_func("/limits/text-between-small-parts", test_text_between_small_parts);
    g_test_add_func("/limits/large-parts", test_large_parts_share_the_limit);
    g_test_add_func("/limits/cut-utf-16", test_cut_utf16);
    g_test_add_func("/limits/large-page", test_large_page_is_read_whole);
    g_test_add_func("/limits/many-attributes", test_many_attributes);
    g_test_add_func("/limits/between-blanks", test_text_between_blanks);
    g_test_add_func("/limits/attachments", test_attachments_leave_the_body_its_share);
    g_test_add_func("/limits/many-rules", test_many_rules);
    g_test_add_func("/limits/many-tokens", test_many_tokens);
    g_test_add_func("/limits/crowded-hashes", test_crowded_hashes);
    return g_test_run();
}
