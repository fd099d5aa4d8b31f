#include "bayes/passages/passage.h"

#include "bayes/margin.h"
#include "bayes/passages/excerpt.h"

/* The search measures evidence against that of the message's typical word. */
#define WORD_COST 0.1 /* so that words without evidence stay out */
#define GAP_COST 6.0

/* In log-odds. Any long text has a worst passage, so a passage is held to a higher standard. */
#define HANDICAP 4.0
#define SHORT_HANDICAP 4.0 /* divided by the number of stretches */
#define SUSPECT_HEADER 2.0 /* what a header falls short of this counts twice */
#define SUSPECT_FRAME 3.0  /* so does its evidence of spam outside the Subject, up to this much */
#define TRUSTED_HEADER (-3.5) /* no passage could make up for it */

/* Past LIMIT_PROSE_BYTES, words stand in for their pairs, stems and shapes this many times. */
#define STAND_IN 2.0

enum { BUCKET_TOKENS_MAX = 8 };

/* Finds a token by its hash in a few steps. */
typedef struct Index {
    const Tokens *tokens;
    unsigned shift;
    uint16_t *firsts; /* of the tokens with each value of the top bits */
} Index;
G_STATIC_ASSERT(TOKENS_MAX <= UINT16_MAX);

static Index index_of(const Tokens *tokens)
{
    unsigned bits = g_bit_storage(tokens->count / 4);
    size_t buckets = (size_t)1 << bits;
    Index index = {tokens, 32 - bits, g_new0(uint16_t, buckets + 1)};
    for (size_t i = 0; i < tokens->count; i++)
        index.firsts[(tokens->hashes[i] >> index.shift) + 1] = (uint16_t)(i + 1);
    for (size_t i = 1; i <= buckets; i++)
        index.firsts[i] = MAX(index.firsts[i], index.firsts[i - 1]);
    return index;
}

/* Returns the number of tokens if there is no such token. */
static inline size_t find(const Index *index, uint32_t hash)
{
    const uint32_t *hashes = index->tokens->hashes;
    size_t at = index->firsts[hash >> index->shift];
    size_t end = index->firsts[(hash >> index->shift) + 1];
    while (end - at > BUCKET_TOKENS_MAX) { /* words can be chosen to crowd one bucket */
        size_t middle = (at + end) / 2;
        *(hashes[middle] <= hash ? &at : &end) = middle;
    }
    while (at < end && hashes[at] != hash)
        at++;
    return at < end ? at : index->tokens->count;
}

static void take_stretch(const Index *index, const Stretch *stretch, bool *has_token)
{
    for (size_t i = stretch->start; i < stretch[1].start; i++)
        has_token[find(index, index->tokens->layout.hashes[i])] = true;
}

static bool has_style(const Layout *layout, const Stretch *stretch)
{
    for (size_t i = stretch->start; i < stretch[1].start; i++)
        if (token_kind(layout->hashes[i]) == TOKEN_PAIR)
            return true;
    return false;
}

static bool is_text(const Stretch *stretch, bool with_hidden)
{
    return stretch->role == ROLE_TEXT || (with_hidden && stretch->role == ROLE_HIDDEN);
}

/* What each word would bring to a passage. The last place is for a word that a limit left out. */
static double *find_gains(const Evidence *evidence, bool with_hidden)
{
    const Tokens *tokens = evidence->tokens;
    g_autofree bool *is_word = g_new(bool, tokens->count);
    for (size_t i = 0; i < tokens->count; i++)
        is_word[i] = token_kind(tokens->hashes[i]) == TOKEN_WORD &&
                     (with_hidden || tokens->occurrences[i] > 0);
    g_auto(Excerpt) words = excerpt_of(evidence, is_word);
    g_autofree double *parts = g_new(double, words.tokens->count);
    margin_explain(&words.evidence, parts);
    double squares = 0;
    double known = 0;
    for (size_t i = 0; i < words.tokens->count; i++) {
        squares += parts[i] * parts[i];
        known += parts[i] != 0;
    }
    double scale = squares > 0 ? sqrt(known / squares) : 0;
    double *gains = g_new0(double, tokens->count + 1);
    for (size_t i = 0; i < words.tokens->count; i++)
        gains[words.origins[i]] = parts[i] * scale - WORD_COST;
    return gains;
}

static double gain_of(const Index *index, const Stretch *stretch, const double *gains)
{
    const uint32_t *hashes = index->tokens->layout.hashes;
    double gain = 0;
    for (size_t i = stretch->start; i < stretch[1].start; i++)
        if (token_kind(hashes[i]) == TOKEN_WORD)
            gain += gains[find(index, hashes[i])];
    return gain;
}

/* How the best choices that end at a stretch came about. */
typedef struct Step {
    bool starts;        /* if it is taken, nothing before it is */
    bool continues;     /* if it is taken, so is the one before */
    bool follows_taken; /* if it is left, the one before is taken */
} Step;

/* Viterbi's algorithm: the stretches with the greatest gain, less the cost of the gaps between
 * them. So a pitch is found even if it is cut up. */
static bool *choose_stretches(const Evidence *evidence, const Index *index, bool with_hidden)
{
    const Layout *layout = &evidence->tokens->layout;
    g_autofree double *gains = find_gains(evidence, with_hidden);
    g_autofree Step *steps = g_new0(Step, layout->count);
    double taken = -INFINITY;
    double left = -INFINITY;
    for (size_t i = 0; i < layout->count; i++) {
        if (!is_text(&layout->stretches[i], with_hidden))
            continue;
        double before = MAX(taken, left - GAP_COST);
        steps[i] = (Step){before <= 0, taken == before, taken > left};
        left = MAX(taken, left);
        taken = MAX(before, 0) + gain_of(index, &layout->stretches[i], gains);
    }
    bool *has_stretch = g_new0(bool, layout->count);
    bool is_taken = taken > left;
    for (size_t i = layout->count; i-- > 0;) {
        if (!is_text(&layout->stretches[i], with_hidden))
            continue;
        has_stretch[i] = is_taken;
        if (is_taken && steps[i].starts)
            break;
        is_taken = is_taken ? steps[i].continues : steps[i].follows_taken;
    }
    return has_stretch;
}

/* What the tokens of one kind add to the score. */
static double weigh_kind(const Evidence *evidence, TokenKind kind)
{
    g_autofree double *parts = g_new(double, evidence->tokens->count);
    margin_explain(evidence, parts);
    double sum = 0;
    for (size_t i = 0; i < evidence->tokens->count; i++)
        sum += token_kind(evidence->tokens->hashes[i]) == kind ? parts[i] : 0;
    return sum;
}

/* What every passage of a message is judged with. */
typedef struct Header {
    bool *has_token;
    double bonus; /* for every passage; often negative */
} Header;

static Passage search(const Evidence *evidence, const Index *index, Header header, bool with_hidden)
{
    const Layout *layout = &evidence->tokens->layout;
    Passage passage = {.has_token = g_memdup2(header.has_token, evidence->tokens->count + 1),
                       .has_stretch = choose_stretches(evidence, index, with_hidden)};
    double stretches = 0;
    double unstyled = 0;
    for (size_t i = 0; i < layout->count; i++) {
        if (!passage.has_stretch[i])
            continue;
        take_stretch(index, &layout->stretches[i], passage.has_token);
        stretches++;
        unstyled += !has_style(layout, &layout->stretches[i]);
    }
    g_auto(Excerpt) excerpt = excerpt_of(evidence, passage.has_token);
    passage.plain_log_odds = margin_log_odds(&excerpt.evidence, LABEL_HAM, 0);
    if (unstyled > 0)
        passage.plain_log_odds +=
            STAND_IN * unstyled / stretches * weigh_kind(&excerpt.evidence, TOKEN_WORD);
    passage.log_odds =
        passage.plain_log_odds - HANDICAP - SHORT_HANDICAP / MAX(stretches, 1) + header.bonus;
    return passage;
}

/* Hidden text gets a search of its own, so that it can never spoil a passage that is shown. */
static Passage search_both(const Evidence *evidence, const Index *index, Header header)
{
    Passage shown = search(evidence, index, header, false);
    if (evidence->tokens->hidden == 0)
        return shown;
    Passage any = search(evidence, index, header, true);
    bool is_worse = any.log_odds > shown.log_odds;
    passage_clear(is_worse ? &shown : &any);
    return is_worse ? any : shown;
}

Passage passage_find(const Evidence *evidence)
{
    const Layout *layout = &evidence->tokens->layout;
    if (layout->count == 0)
        return NO_PASSAGE;
    Index index = index_of(evidence->tokens);
    g_autofree bool *has_token = g_new0(bool, evidence->tokens->count + 1);
    for (size_t i = 0; i < layout->count; i++)
        if (layout->stretches[i].role == ROLE_HEADER)
            take_stretch(&index, &layout->stretches[i], has_token);
    g_auto(Excerpt) header = excerpt_of(evidence, has_token);
    double weight = margin_score(&header.evidence, LABEL_HAM, 0).tokens;
    Passage passage = NO_PASSAGE;
    if (weight > TRUSTED_HEADER) {
        double frame = weigh_kind(&header.evidence, TOKEN_FRAME);
        double bonus = CLAMP(frame, 0, SUSPECT_FRAME) - MAX(SUSPECT_HEADER - weight, 0);
        passage = search_both(evidence, &index, (Header){has_token, bonus});
    }
    g_free(index.firsts);
    return passage;
}

void passage_clear(Passage *passage)
{
    g_clear_pointer(&passage->has_token, g_free);
    g_clear_pointer(&passage->has_stretch, g_free);
}

double passage_weigh_rest(const Passage *passage, const Evidence *evidence)
{
    const Tokens *tokens = evidence->tokens;
    g_autofree bool *is_rest = g_new(bool, tokens->count);
    for (size_t i = 0; i < tokens->count; i++)
        is_rest[i] = !passage->has_token[i] && tokens->occurrences[i] > 0;
    g_auto(Excerpt) rest = excerpt_of(evidence, is_rest);
    return margin_score(&rest.evidence, LABEL_HAM, 0).tokens;
}

char *passage_quote(const Passage *passage, const Layout *layout, bool *is_hidden)
{
    GString *quote = g_string_new(NULL);
    bool is_after_gap = false;
    *is_hidden = false;
    for (size_t i = 0; i < layout->count; i++) {
        const Stretch *stretch = &layout->stretches[i];
        if (!passage->has_stretch[i]) {
            is_after_gap |= is_text(stretch, true) && quote->len > 0;
            continue;
        }
        g_string_append(quote, is_after_gap ? " …" : "");
        g_string_append_len(quote, layout->quotes + stretch->quote_start,
                            stretch[1].quote_start - stretch->quote_start);
        is_after_gap = false;
        *is_hidden |= stretch->role == ROLE_HIDDEN;
    }
    return g_strchug(g_string_free(quote, FALSE));
}
