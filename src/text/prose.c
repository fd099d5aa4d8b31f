#include "text/prose.h"

#include "text/limits.h"
#include "text/word_tokens.h"

enum {
    OPENING_WORDS = 20,
    STEM_CHARACTERS = 4,
    SHAPE_RUN = 3, /* words and symbols */
};

/* Words one after the other, so that a run of them is one stretch of bytes. */
typedef struct Trail {
    char *bytes;
    size_t size;
    size_t starts[SHAPE_RUN]; /* of the last word, the one before it, and so on */
} Trail;

/* A trail takes a space and a word while it is below its limit. */
enum { TRAIL_CAPACITY = LIMIT_PROSE_BYTES + LIMIT_WORD_BYTES };

struct Prose {
    TokenSet *set;
    WordTokens words, subject;
    Prefix opening, symbol, pair, stem, shape;
    bool in_subject;
    size_t word_count;
    size_t trailed; /* words and symbols in each trail */
    Trail text, shapes;
    char buffers[];
};

Prose *prose_new(TokenSet *set)
{
    Prose *prose = g_malloc(sizeof *prose + 2 * TRAIL_CAPACITY);
    *prose = (Prose){
        .set = set,
        .words = {set, .prefix = NO_PREFIX},
        .subject = {set, .prefix = prefix_of_kind("subject:", TOKEN_SUBJECT)},
        .opening = prefix_of_kind("opening:", TOKEN_OPENING),
        .symbol = prefix_of_kind("symbol:", TOKEN_SYMBOL),
        .pair = prefix_of_kind("pair:", TOKEN_PAIR),
        .stem = prefix_of_kind("stem:", TOKEN_STEM),
        .shape = prefix_of_kind("shape:", TOKEN_SHAPE),
        .text.bytes = prose->buffers,
        .shapes.bytes = prose->buffers + TRAIL_CAPACITY,
    };
    return prose;
}

static inline void extend(Trail *trail, Span text, bool after_space)
{
    trail->bytes[trail->size] = ' ';
    trail->size += after_space;
    for (size_t i = SHAPE_RUN - 1; i > 0; i--)
        trail->starts[i] = trail->starts[i - 1];
    trail->starts[0] = trail->size;
    memcpy(trail->bytes + trail->size, text.bytes, text.size);
    trail->size += text.size;
}

static Span last_words(const Trail *trail, size_t count)
{
    return span_between(trail->bytes + trail->starts[count - 1], trail->bytes + trail->size);
}

static bool is_capital(const char *character)
{
    return (guchar)*character < 0x80 ? g_ascii_isupper(*character)
                                     : g_unichar_isupper(g_utf8_get_char(character));
}

/* How a word looks, whatever it says: "Win $100 NOW!" has the shapes "Aa $999 A!". */
static Span shape_of(const Word *word)
{
    if (word->kind != WORD_LETTERS)
        return word->kind == WORD_SYMBOL ? word->text : span_of("字");
    size_t characters = 0;
    size_t digits = 0;
    size_t capitals = 0;
    const char *end = span_end(word->written);
    for (const char *at = word->written.bytes; at < end; at = g_utf8_next_char(at)) {
        characters++;
        digits += g_ascii_isdigit(*at);
        capitals += is_capital(at);
    }
    if (digits > 0)
        return digits == characters ? span_first(span_of("999999999999"), digits) : span_of("a9");
    if (capitals > 0)
        return capitals == characters ? span_of("A") : span_of("Aa");
    return span_of("a");
}

/* The size of the first `count` characters, or 0 if there are fewer. */
static size_t size_of_characters(Span text, size_t count)
{
    const char *at = text.bytes;
    for (; count > 0 && at < span_end(text); count--)
        at = g_utf8_next_char(at);
    return count == 0 ? (size_t)(at - text.bytes) : 0;
}

static void add_style(Prose *prose, const Word *word)
{
    extend(&prose->text, word->text, word->after_space);
    extend(&prose->shapes, shape_of(word), word->after_space);
    prose->trailed++;
    if (prose->trailed >= 2)
        token_set_add(prose->set, prose->pair, last_words(&prose->text, 2));
    if (prose->trailed >= SHAPE_RUN)
        token_set_add(prose->set, prose->shape, last_words(&prose->shapes, SHAPE_RUN));
    size_t stem = size_of_characters(word->text, STEM_CHARACTERS);
    if (stem > 0)
        token_set_add(prose->set, prose->stem, span_first(word->text, stem));
}

static void take(void *context, const Word *word)
{
    Prose *prose = context;
    word_tokens_take(&prose->words, word);
    if (prose->in_subject)
        word_tokens_take(&prose->subject, word);
    if (word->kind == WORD_SYMBOL) {
        token_set_add(prose->set, prose->symbol, word->text);
        if (prose->in_subject)
            token_set_add(prose->set, prose->subject.prefix, word->text);
    } else if (prose->word_count++ < OPENING_WORDS) {
        token_set_add(prose->set, prose->opening, word->text);
    }
    if (MAX(prose->text.size, prose->shapes.size) < LIMIT_PROSE_BYTES)
        add_style(prose, word);
}

Oddities prose_read(Prose *prose, Span text, bool is_subject)
{
    prose->in_subject = is_subject;
    prose->words.ideograph_size = prose->subject.ideograph_size = 0;
    return words_find(text, take, prose);
}

void prose_finish(Prose *prose)
{
    size_t bound = (size_t)1 << g_bit_storage(prose->word_count);
    g_autofree char *length = g_strdup_printf("under-%zu-words", bound);
    token_set_add(prose->set, prefix_of_kind("length:", TOKEN_LENGTH), span_of(length));
    g_free(prose);
}
