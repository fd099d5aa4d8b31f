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

/* This is MinHash with one permutation: a band takes the lowest hashes from a fixed point on.
 * `is_pitch` may be NULL. A token of the pitch that occurs again may be in the filler too. */
static Tokens *make(const Tokens *tokens, const bool *is_pitch)
{
    g_autofree uint32_t *text = g_new(uint32_t, tokens->count + 1); /* places in `tokens` */
    size_t count = 0;
    uint64_t whole = 0;
    for (size_t i = 0, end = tokens->count - tokens_need_hold(tokens); i < end; i++) {
        if (tokens->hidden > 0 && tokens->occurrences[i] == 0) /* the ledger does not have it */
            continue;
        whole = mix(whole, tokens->hashes[i]);
        text[count] = (uint32_t)i;
        count += is_text(tokens->hashes[i]);
    }
    Tokens *sketch = tokens_new(SKETCH_SIZE);
    size_t first = 0;
    for (uint32_t place = 0; place < SKETCH_SIZE; place++) {
        while (first < count && tokens->hashes[text[first]] >> PLACE_SHIFT < place)
            first++;
        /* A message with next to no text has no near-copies. */
        bool is_band = place < SKETCH_BANDS && count >= BAND_TOKENS;
        uint64_t sum = is_band ? 0 : whole;
        bool is_of_filler = is_band && is_pitch;
        for (size_t i = 0; is_band && i < BAND_TOKENS; i++) {
            uint32_t token = text[(first + i) % count];
            sum = mix(sum, tokens->hashes[token]);
            if (is_pitch && is_pitch[token] && tokens->occurrences[token] == 1)
                is_of_filler = false;
        }
        sketch->hashes[place] = hash_at(place, sum);
        sketch->occurrences[place] = is_of_filler ? SKETCH_OF_FILLER : 1;
    }
    return sketch;
}

/* NULL unless `tokens` has a note for each place. */
static Tokens *read_notes(const Tokens *tokens)
{
    g_autoptr(Tokens) sketch = tokens_new(SKETCH_SIZE);
    size_t place = 0;
    for (size_t i = 0; i + 1 < tokens->count; i++) {
        if (token_kind(tokens->hashes[i]) != TOKEN_NOTE ||
            tokens->hashes[i] >> PLACE_SHIFT != place)
            continue;
        sketch->hashes[place] = tokens->hashes[i] - TOKEN_NOTE + TOKEN_SKETCH;
        sketch->occurrences[place++] = tokens->occurrences[i];
    }
    return place == SKETCH_SIZE ? g_steal_pointer(&sketch) : NULL;
}

Tokens *sketch_of(const Tokens *tokens)
{
    Tokens *noted = tokens_need_hold(tokens) ? read_notes(tokens) : NULL;
    return noted ? noted : make(tokens, NULL);
}

Tokens *sketch_notes(const Tokens *message, const bool *is_pitch)
{
    Tokens *notes = make(message, is_pitch);
    for (size_t i = 0; i < SKETCH_SIZE; i++) /* and all below NEEDS_HOLD */
        notes->hashes[i] =
            MIN(notes->hashes[i] - TOKEN_SKETCH + TOKEN_NOTE, NEEDS_HOLD - TOKEN_KINDS);
    return notes;
}
