#include "base/tokens.h"

#include <string.h>

/* Rounded up, so that a layout can follow. */
static size_t size_without_layout(size_t count)
{
    return sizeof(Tokens) + (count + count / sizeof(uint32_t) + 1) * sizeof(uint32_t);
}

static size_t size_of_layout(const Layout *layout)
{
    if (layout->count == 0)
        return 0;
    const Stretch *end = &layout->stretches[layout->count];
    return (layout->count + 1) * sizeof *end + end->start * sizeof(uint32_t) + end->quote_start;
}

static const void *append(char **at, const void *bytes, size_t size)
{
    *at += size;
    return memcpy(*at - size, bytes, size);
}

Tokens *tokens_new_with_layout(size_t count, const Layout *layout)
{
    Tokens *tokens = g_malloc(size_without_layout(count) + size_of_layout(layout));
    *tokens = (Tokens){count, .occurrences = (uint8_t *)(tokens->hashes + count)};
    if (layout->count == 0)
        return tokens;
    const Stretch *end = &layout->stretches[layout->count];
    char *at = (char *)tokens + size_without_layout(count);
    tokens->layout.count = layout->count;
    tokens->layout.stretches = append(&at, layout->stretches, (layout->count + 1) * sizeof *end);
    tokens->layout.hashes = append(&at, layout->hashes, end->start * sizeof(uint32_t));
    tokens->layout.quotes = append(&at, layout->quotes, end->quote_start);
    return tokens;
}

Tokens *tokens_new(size_t count)
{
    return tokens_new_with_layout(count, &(Layout){0});
}

size_t tokens_size(const Tokens *tokens)
{
    return size_without_layout(tokens->count) + size_of_layout(&tokens->layout);
}

Tokens *tokens_unpack(const void *packed, size_t size)
{
    if (size % TOKEN_PACKED_SIZE != 0 || size / TOKEN_PACKED_SIZE > TOKENS_MAX)
        return NULL;
    g_autoptr(Tokens) tokens = tokens_new(size / TOKEN_PACKED_SIZE);
    if (size > 0)
        memcpy(tokens->hashes, packed, size);
    bool valid = !memchr(tokens->occurrences, 0, tokens->count);
    for (size_t i = 1; i < tokens->count; i++)
        valid &= tokens->hashes[i - 1] < tokens->hashes[i];
    return valid ? g_steal_pointer(&tokens) : NULL;
}
