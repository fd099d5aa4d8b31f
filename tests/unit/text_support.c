#include "text_support.h"

#include "mime/attached.h"
#include "mime/identity.h"

typedef struct Registered {
    const char *header;
    const TextCase *text_case;
} Registered;

void text_test_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    g_test_set_nonfatal_assertions();
    tokenizer_init();
}

static void run_case(gconstpointer data)
{
    const Registered *registered = data;
    g_autoptr(GString) message = g_string_new(registered->header);
    span_append(message, registered->text_case->input);
    assert_tokens(span_of_string(message), registered->text_case->expected);
}

void add_cases(const char *group, const char *header, const TextCase *cases, size_t count)
{
    static GSList *kept; /* GLib would leak the data of each case that a run leaves out */
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("/%s/%s", group, cases[i].name);
        Registered registered = {header, &cases[i]};
        kept = g_slist_prepend(kept, g_memdup2(&registered, sizeof registered));
        g_test_add_data_func(path, kept->data, run_case);
    }
}

static gboolean matches(gpointer hash G_GNUC_UNUSED, gpointer spelling, gpointer pattern)
{
    const char *text = pattern;
    return *text == '*' ? g_str_has_suffix(spelling, text + 1) : g_str_equal(spelling, text);
}

GHashTable *spellings_of(Span message)
{
    g_autoptr(Mail) mail = mail_new();
    mail_feed(mail, message.bytes, message.size);
    GHashTable *spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_free(tokenize(mail, spellings, NULL));
    return spellings;
}

void assert_tokens(Span message, const char *expected)
{
    g_autoptr(Mail) mail = mail_new();
    mail_feed(mail, message.bytes, message.size);
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    bool gtube;
    g_autoptr(Tokens) tokens = tokenize(mail, spellings, &gtube);
    g_assert_cmpuint(g_hash_table_size(spellings), ==, tokens->count);
    g_auto(GStrv) patterns = g_strsplit(expected, " ", -1);
    for (char **pattern = patterns; *pattern; pattern++) {
        bool wanted = **pattern != '-';
        bool found = g_str_equal(*pattern + !wanted, "GTUBE")
                         ? gtube
                         : g_hash_table_find(spellings, matches, *pattern + !wanted) != NULL;
        if (found != wanted) {
            g_test_message("not as expected: %s", *pattern);
            g_test_fail();
        }
    }
}

static Span take_piece(Span *rest, GRand *random)
{
    size_t size = random ? (size_t)g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 0, 14))
                         : rest->size;
    Span piece = span_first(*rest, size);
    *rest = span_skip(*rest, size);
    return piece;
}

Tokens *tokens_of(Span message, GRand *random)
{
    g_autoptr(Mail) mail = mail_new();
    while (message.size > 0) {
        Span piece = take_piece(&message, random);
        mail_feed(mail, piece.bytes, piece.size);
    }
    bool gtube;
    return tokenize(mail, NULL, &gtube);
}

Digest identity_of(Span message, GRand *random)
{
    g_autoptr(Identity) identity = identity_new();
    while (message.size > 0) {
        Span piece = take_piece(&message, random);
        identity_feed(identity, piece.bytes, piece.size);
    }
    return identity_finish(identity);
}

static void take_bytes(void *context, const char *bytes, size_t size)
{
    GPtrArray *messages = context;
    span_append(messages->pdata[messages->len - 1], (Span){bytes, size});
}

static void start_message(void *context)
{
    g_ptr_array_add(context, g_string_new(NULL));
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

GPtrArray *attached_to(Span message, GRand *random)
{
    GPtrArray *messages = g_ptr_array_new_with_free_func(free_string);
    start_message(messages);
    AttachedVisitor visitor = {take_bytes, start_message, messages};
    g_autoptr(Attached) attached = attached_new(&visitor);
    while (message.size > 0) {
        Span piece = take_piece(&message, random);
        attached_feed(attached, piece.bytes, piece.size);
    }
    attached_finish(attached);
    g_ptr_array_remove_index(messages, messages->len - 1);
    return messages;
}

bool same_tokens(const Tokens *a, const Tokens *b)
{
    return a->count == b->count && memcmp(a->hashes, b->hashes, tokens_packed_size(a)) == 0;
}

void append_times(GString *out, const char *text, size_t count)
{
    Span span = span_of(text);
    for (size_t i = 0; i < count; i++)
        span_append(out, span);
}

void append_base64(GString *out, Span bytes, size_t width)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes.bytes, bytes.size);
    for (Span rest = span_of(encoded); rest.size > 0; rest = span_skip(rest, width)) {
        span_append(out, span_first(rest, width));
        g_string_append_c(out, '\n');
    }
}
