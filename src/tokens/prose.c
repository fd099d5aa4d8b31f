#include "tokens/prose.h"

#include "mime/limits.h"
#include "tokens/word_tokens.h"

enum {
    OPENING_WORDS = 20,
    STRETCH_WORDS = 8,
    SUBJECT_WORDS = 12, /* any more are laid out as text, since they may be filler */
    STEM_CHARACTERS = 4,
    PAIR_RUN = 2, /* words and symbols in a token */
    SHAPE_RUN = 3,
};

#define KEY_MULTIPLIER G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) /* odd, with its bits well mixed */

/* One word or symbol, or its shape. Equal texts have equal keys. */
typedef struct Item {
    Span text;
    uint32_t key;
} Item;

/* The latest items, and the tokens that runs of them give. */
typedef struct Trail {
    Prefix prefix;
    size_t size;              /* of all items and the spaces between them */
    uint64_t keys[SHAPE_RUN]; /* of the last item, the one before it, and so on */
    size_t starts[SHAPE_RUN]; /* the same, in `text` */
    GString *text;            /* all items; NULL unless tokens are being spelled */
} Trail;

struct Prose {
    TokenSet *set;
    WordTokens words, subject;
    Prefix opening, symbol, stem;
    bool in_subject;
    bool is_quoting;
    size_t word_count;
    size_t stretch_end; /* as a count of words */
    size_t trailed;     /* words and symbols in each trail */
    Trail pairs, shapes;
};

static Trail trail_of(const TokenSet *set, Prefix prefix)
{
    return (Trail){prefix, .text = token_set_is_spelling(set) ? g_string_new("") : NULL};
}

Prose *prose_new(TokenSet *set)
{
    Prose *prose = g_new(Prose, 1);
    *prose = (Prose){
        .set = set,
        .is_quoting = token_set_is_spelling(set),
        .words = {set, .prefix = NO_PREFIX},
        .subject = {set, .prefix = prefix_of_kind("subject:", TOKEN_SUBJECT)},
        .opening = prefix_of_kind("opening:", TOKEN_OPENING),
        .symbol = prefix_of_kind("symbol:", TOKEN_SYMBOL),
        .stem = prefix_of_kind("stem:", TOKEN_STEM),
        .pairs = trail_of(set, prefix_of_kind("pair:", TOKEN_PAIR)),
        .shapes = trail_of(set, prefix_of_kind("shape:", TOKEN_SHAPE)),
    };
    return prose;
}

G_GNUC_NO_INLINE static void write_down(Trail *trail, Span text, bool after_space)
{
    if (after_space)
        g_string_append_c(trail->text, ' ');
    memmove(trail->starts + 1, trail->starts, (SHAPE_RUN - 1) * sizeof *trail->starts);
    trail->starts[0] = trail->text->len;
    span_append(trail->text, text);
}

/* Mixing the items' keys costs far less than hashing their text again for each run. */
static inline void extend(Prose *prose, Trail *trail, size_t run, Item item, bool after_space)
{
    for (size_t i = run - 1; i > 0; i--)
        trail->keys[i] = trail->keys[i - 1];
    trail->keys[0] = (uint64_t)item.key << 1 | after_space;
    trail->size += after_space + item.text.size;
    if (G_UNLIKELY(trail->text))
        write_down(trail, item.text, after_space);
    if (prose->trailed < run)
        return;
    uint64_t key = trail->keys[run - 1] >> 1; /* a space before the run is no part of it */
    for (size_t i = run - 1; i-- > 0;)
        key = key * KEY_MULTIPLIER + trail->keys[i];
    uint32_t hash = token_set_add_key(prose->set, &trail->prefix, key);
    if (G_UNLIKELY(trail->text))
        token_set_spell(prose->set, hash, trail->prefix,
                        span_skip(span_of_string(trail->text), trail->starts[run - 1]));
}

/* A shape is told from the others by its first and last bytes and its size. The key's kind is not
 * that of a symbol, which is its own shape. */
static inline Item shape(Span text)
{
    uint32_t ends = (uint32_t)(guchar)text.bytes[0] << 8 | (guchar)text.bytes[text.size - 1];
    return (Item){text, (ends << 8 | (uint32_t)text.size) * TOKEN_KINDS + TOKEN_SHAPE};
}

/* How a word looks, whatever it says: "Win $100 NOW!" has the shapes "Aa $999 A!". */
static Span shape_of(const Word *word)
{
    if (word->kind != WORD_LETTERS)
        return span_of("字");
    static const Span by_case[] = {SPAN("a"), SPAN("Aa"), SPAN("A")};
    if (word->digits == 0)
        return by_case[(word->capitals > 0) + (word->capitals == word->characters)];
    return word->digits == word->characters ? span_first(span_of("999999999999"), word->digits)
                                            : span_of("a9");
}

/* The size of the first `count` characters, or 0 if there are fewer. */
static size_t size_of_characters(Span text, size_t count)
{
    const char *at = text.bytes;
    for (; count > 0 && at < span_end(text); count--)
        at = g_utf8_next_char(at);
    return count == 0 ? (size_t)(at - text.bytes) : 0;
}

/* Nearly every stem is in ASCII, and is hashed faster for its size being known. */
static inline void add_stem(Prose *prose, Span text)
{
    if (text.size < STEM_CHARACTERS)
        return;
    uint32_t start;
    G_STATIC_ASSERT(sizeof start == STEM_CHARACTERS);
    memcpy(&start, text.bytes, sizeof start);
    if (G_LIKELY((start & 0x80808080) == 0)) {
        token_set_add_inline(prose->set, &prose->stem, (Span){text.bytes, STEM_CHARACTERS});
        return;
    }
    size_t size = size_of_characters(text, STEM_CHARACTERS);
    if (size > 0)
        token_set_add(prose->set, prose->stem, span_first(text, size));
}

static void add_style(Prose *prose, const Word *word, uint32_t hash)
{
    Item itself = {word->text, hash};
    prose->trailed++;
    extend(prose, &prose->pairs, PAIR_RUN, itself, word->blanks > 0);
    extend(prose, &prose->shapes, SHAPE_RUN,
           word->kind == WORD_SYMBOL ? itself : shape(shape_of(word)), word->blanks > 0);
    add_stem(prose, word->text);
}

__attribute__((flatten)) static void take(void *context, const Word *word)
{
    Prose *prose = context;
    if (prose->word_count == prose->stretch_end) {
        token_set_begin(prose->set, ROLE_TEXT);
        prose->stretch_end += STRETCH_WORDS;
    }
    if (G_UNLIKELY(prose->is_quoting))
        token_set_quote(prose->set, word->written, word->blanks > 0);
    uint32_t hash = word_tokens_take(&prose->words, word);
    if (prose->in_subject)
        word_tokens_take(&prose->subject, word);
    if (word->kind == WORD_SYMBOL) {
        hash = token_set_add_inline(prose->set, &prose->symbol, word->text);
        if (prose->in_subject)
            token_set_add(prose->set, prose->subject.prefix, word->text);
    } else if (prose->word_count++ < OPENING_WORDS) {
        token_set_add(prose->set, prose->opening, word->text);
    }
    if (MAX(prose->pairs.size, prose->shapes.size) < LIMIT_PROSE_BYTES)
        add_style(prose, word, hash);
}

Oddities prose_read(Prose *prose, Span text, bool is_subject)
{
    prose->in_subject = is_subject;
    prose->stretch_end = is_subject ? MAX(prose->word_count, SUBJECT_WORDS) : prose->word_count;
    Oddities oddities = words_find(text, take, prose);
    word_tokens_end(&prose->words);
    word_tokens_end(&prose->subject);
    token_set_begin(prose->set, ROLE_HEADER);
    return oddities;
}

void prose_read_hidden(Prose *prose, Span text)
{
    token_set_begin(prose->set, ROLE_HIDDEN);
    prose->word_count = MAX(prose->word_count, OPENING_WORDS);
    prose->pairs.size = prose->shapes.size = LIMIT_PROSE_BYTES - LIMIT_HIDDEN_PROSE_BYTES;
    prose->trailed = 0;
    prose_read(prose, text, false);
}

void prose_add_length(Prose *prose)
{
    size_t bound = (size_t)1 << g_bit_storage(prose->word_count);
    g_autofree char *length = g_strdup_printf("under-%zu-words", bound);
    token_set_add(prose->set, prefix_of_kind("length:", TOKEN_LENGTH), span_of(length));
}

void prose_free(Prose *prose)
{
    if (prose->pairs.text) {
        g_string_free(prose->pairs.text, TRUE);
        g_string_free(prose->shapes.text, TRUE);
    }
    g_free(prose);
}
