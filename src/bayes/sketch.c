#include "bayes/sketch.h"

#include <stdbool.h>

enum {
    BAND_TOKENS = 4,
    PLACE_SHIFT = 27, /* the bits above hold a hash's place, which keeps the hashes ascending */
};
G_STATIC_ASSERT(SKETCH_SIZE == 1 << (32 - PLACE_SHIFT));

static uint64_t mix(uint64_t sum, uint32_t hash)
{
    return ((sum << 23 | sum >> 41) ^ hash) * UINT64_C(0x9e3779b97f4a7c15);
}

static uint32_t hash_at(uint32_t place, uint64_t sum)
{
    uint32_t bits = (uint32_t)(sum >> (64 - PLACE_SHIFT));
    return place << PLACE_SHIFT | (bits - bits % TOKEN_KINDS + TOKEN_SKETCH);
}

/* Header fields and style are left out, because all mail from one sender has them in common. */
static bool is_text(uint32_t hash)
{
    return (1U << TOKEN_WORD | 1U << TOKEN_PAIR | 1U << TOKEN_SUBJECT) >> token_kind(hash) & 1;
}

/* This is MinHash with one permutation: a band takes the lowest hashes from a fixed point on. */
Tokens *sketch_of(const Tokens *tokens)
{
    g_autofree uint32_t *text = g_new(uint32_t, tokens->count + 1);
    size_t count = 0;
    uint64_t whole = 0;
    for (size_t i = 0, end = tokens->count - tokens_need_hold(tokens); i < end; i++) {
        if (tokens->hidden > 0 && tokens->occurrences[i] == 0) /* the ledger does not have it */
            continue;
        whole = mix(whole, tokens->hashes[i]);
        text[count] = tokens->hashes[i];
        count += is_text(tokens->hashes[i]);
    }
    Tokens *sketch = tokens_new(SKETCH_SIZE);
    size_t first = 0;
    for (uint32_t place = 0; place < SKETCH_SIZE; place++) {
        while (first < count && text[first] >> PLACE_SHIFT < place)
            first++;
        /* A message with next to no text has no near-copies. */
        bool is_band = place < SKETCH_BANDS && count >= BAND_TOKENS;
        uint64_t sum = is_band ? 0 : whole;
        for (size_t i = 0; is_band && i < BAND_TOKENS; i++)
            sum = mix(sum, text[(first + i) % count]);
        sketch->hashes[place] = hash_at(place, sum);
        sketch->occurrences[place] = 1;
    }
    return sketch;
}
