/* Any bytes give valid tokens, and the same tokens and identity however they are split. */
#include "mime/attached.h"
#include "mime/blanks.h"
#include "mime/identity.h"
#include "tokens/tokenizer.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Tokens *read_message(const char *bytes, size_t size, size_t step, GHashTable *spellings,
                            Digest *digest)
{
    g_autoptr(Mail) mail = mail_new();
    g_autoptr(Identity) identity = identity_new();
    for (size_t at = 0; at < size; at += step) {
        mail_feed(mail, bytes + at, MIN(step, size - at));
        identity_feed(identity, bytes + at, MIN(step, size - at));
    }
    *digest = identity_finish(identity);
    bool gtube;
    return tokenize(mail, spellings, &gtube);
}

static void check_tokens(const Tokens *tokens)
{
    size_t hidden = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        g_assert(i == 0 || tokens->hashes[i - 1] < tokens->hashes[i]);
        hidden += tokens->occurrences[i] == 0;
    }
    g_assert(tokens->count <= TOKENS_MAX && hidden == tokens->hidden);
    const Layout *layout = &tokens->layout;
    for (size_t i = 0; i < layout->count; i++) {
        const Stretch *stretch = &layout->stretches[i];
        g_assert(stretch->start <= stretch[1].start);
        g_assert(g_utf8_validate_len(layout->quotes + stretch->quote_start,
                                     stretch[1].quote_start - stretch->quote_start, NULL));
    }
}

/* Only large parts are squeezed, which a fuzzer's input never is. */
static void check_squeezing(const char *bytes, size_t size)
{
    g_autofree char *copy = g_memdup2(bytes, size);
    Squeezed squeezed = blanks_squeeze(copy, size, size % 2);
    g_assert(squeezed.open <= squeezed.size && squeezed.size <= size);
}

static void take_attached(void *context, const char *bytes, size_t size)
{
    g_string_append_len(context, bytes, (gssize)size);
}

static void end_attached(void *context)
{
    g_assert(((GString *)context)->len > 0);
    g_string_truncate(context, 0);
}

static void find_attached(const char *bytes, size_t size)
{
    g_autoptr(GString) message = g_string_new(NULL);
    AttachedVisitor visitor = {take_attached, end_attached, message};
    g_autoptr(Attached) attached = attached_new(&visitor);
    attached_feed(attached, bytes, size);
    attached_finish(attached);
    g_assert(message->len == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool ready;
    if (!ready)
        tokenizer_init();
    ready = true;

    const char *bytes = (const char *)data;
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Digest digests[2];
    g_autoptr(Tokens) whole = read_message(bytes, size, size, spellings, &digests[0]);
    g_autoptr(Tokens) pieces = read_message(bytes, size, 1 + size % 61, NULL, &digests[1]);
    check_tokens(whole);
    g_assert(whole->count == pieces->count);
    g_assert(memcmp(whole->hashes, pieces->hashes, tokens_packed_size(whole)) == 0);
    g_assert(memcmp(&digests[0], &digests[1], sizeof(Digest)) == 0);
    for (size_t i = 0; i < whole->count; i++) {
        const char *spelling = g_hash_table_lookup(spellings, GUINT_TO_POINTER(whole->hashes[i]));
        g_assert(spelling && g_utf8_validate(spelling, -1, NULL));
    }
    find_attached(bytes, size);
    check_squeezing(bytes, size);
    return 0;
}
