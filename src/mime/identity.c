#include "mime/identity.h"

#include "mime/fields.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

static const char *const identifying[] = {"from", "to", "subject", "date", "message-id"};

struct Identity {
    XXH3_state_t *body;
    XXH128_hash_t values[G_N_ELEMENTS(identifying)]; /* apart, so that their order is free */
    size_t line_ends; /* since the last text; those that end the message do not count */
    bool in_body;
    Fields fields;
    Lines lines;
};

/* White space is left out, because folding adds and removes it. */
static XXH128_hash_t hash_value(Span value, XXH128_hash_t earlier)
{
    g_autofree char *packed = g_malloc(value.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < value.size; i++)
        if (!g_ascii_isspace(value.bytes[i]))
            packed[size++] = value.bytes[i];
    return XXH3_128bits_withSeed(packed, size, earlier.low64);
}

static void take_field(void *context, Span name, Span value)
{
    Identity *identity = context;
    if (name.size == 0)
        XXH3_128bits_update(identity->body, value.bytes, value.size);
    for (size_t i = 0; i < G_N_ELEMENTS(identifying); i++)
        if (span_is(name, identifying[i]))
            identity->values[i] = hash_value(value, identity->values[i]);
}

static Span without_mbox_quoting(Span text)
{
    Span rest = text;
    while (span_starts(rest, ">"))
        rest = span_skip(rest, 1);
    return rest.size >= 5 && memcmp(rest.bytes, "From ", 5) == 0 ? rest : text;
}

static void take_body(void *context, const Line *line)
{
    Identity *identity = context;
    Span text = line->starts ? without_mbox_quoting(line->text) : line->text;
    /* Editors and some gateways add or remove blanks at the end of a line. */
    if (line->ends)
        text = span_trim_end(text);
    if (text.size > 0) {
        for (; identity->line_ends > 0; identity->line_ends--)
            XXH3_128bits_update(identity->body, "\n", 1);
        XXH3_128bits_update(identity->body, text.bytes, text.size);
    }
    identity->line_ends += line->ends;
}

static void end_header(Identity *identity)
{
    identity->in_body = true;
    fields_end(&identity->fields);
    fields_release_body(&identity->fields, take_body);
}

static void take_line(void *context, const Line *line)
{
    Identity *identity = context;
    if (!identity->in_body) {
        if (fields_take(&identity->fields, line))
            return;
        bool separator = fields_is_separator(&identity->fields, line);
        end_header(identity);
        if (separator)
            return;
    }
    take_body(identity, line);
}

Identity *identity_new(void)
{
    Identity *identity = g_new0(Identity, 1);
    identity->body = g_aligned_alloc0(1, sizeof(XXH3_state_t), G_ALIGNOF(XXH3_state_t));
    XXH3_128bits_reset(identity->body);
    fields_init(&identity->fields, take_field, identity);
    lines_init(&identity->lines, take_line, identity);
    return identity;
}

void identity_free(Identity *identity)
{
    if (!identity)
        return;
    g_aligned_free(identity->body);
    fields_clear(&identity->fields);
    g_free(identity);
}

void identity_feed(Identity *identity, const char *bytes, size_t size)
{
    lines_feed(&identity->lines, (Span){bytes, size});
}

Digest identity_finish(Identity *identity)
{
    lines_finish(&identity->lines);
    if (!identity->in_body)
        end_header(identity);
    XXH3_128bits_update(identity->body, identity->values, sizeof identity->values);
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(identity->body));
    Digest digest;
    memcpy(digest.bytes, canonical.digest, sizeof digest.bytes);
    return digest;
}
