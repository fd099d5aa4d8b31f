#include "base/tokens.h"

#include <stdbool.h>
#include <string.h>

Tokens *tokens_new(size_t count)
{
    Tokens *tokens = g_malloc(sizeof *tokens + count * TOKEN_PACKED_SIZE);
    tokens->count = count;
    tokens->occurrences = (uint8_t *)(tokens->hashes + count);
    return tokens;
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
