/* Tells why a message gets its verdict. */
#include "bayes/report_hold.h"
#include "daemon/control/handlers.h"
#include "filter/scan.h"

enum { WORDS_PER_SIDE = 8, OTHERS_PER_SIDE = 5, PASSAGE_CHARACTERS = 2000 };

static int by_falling_part(const void *a, const void *b, void *parts)
{
    double x = ((const double *)parts)[*(const size_t *)a];
    double y = ((const double *)parts)[*(const size_t *)b];
    return (x < y) - (x > y);
}

/* Hidden words are no part of the message unless they count against it. */
static bool is_listed(const Tokens *tokens, const double *parts, size_t i)
{
    return tokens->occurrences[i] > 0 || parts[i] > 0 ||
           token_kind(tokens->hashes[i]) == TOKEN_FRAME;
}

static json_t *count_listed(const Tokens *tokens, const double *parts)
{
    json_int_t count = 0;
    for (size_t i = 0; i < tokens->count; i++)
        count += is_listed(tokens, parts, i);
    return json_integer(count);
}

/* Words have places of their own: each has a small part, so rarer kinds would crowd them out. */
static void mark_strongest(const Tokens *tokens, const double *parts, const size_t *order, int side,
                           bool *is_strong)
{
    int words = WORDS_PER_SIDE;
    int others = OTHERS_PER_SIDE;
    for (size_t rank = 0; rank < tokens->count; rank++) {
        size_t i = order[side > 0 ? rank : tokens->count - 1 - rank];
        int *places = token_kind(tokens->hashes[i]) == TOKEN_WORD ? &words : &others;
        is_strong[i] |= side * parts[i] > 0 && is_listed(tokens, parts, i) && (*places)-- > 0;
    }
}

/* `counts` may be NULL. */
static json_t *counts_of(const ModelCounts *counts, size_t token)
{
    json_t *object = json_object();
    for (Label label = LABEL_COUNT; label-- > 0;)
        json_object_set_new(
            object, label_names[label],
            json_real(counts ? score_count(counts->method, counts->tallies[token].of[label]) : 0));
    return object;
}

static bool send_tokens(Request *request, const Scan *scan, GHashTable *spellings, double *parts,
                        GError **error)
{
    const Evidence *evidence = &scan->evidence;
    const Tokens *tokens = scan->tokens;
    g_autofree size_t *order = g_new(size_t, tokens->count);
    for (size_t i = 0; i < tokens->count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)tokens->count, sizeof *order, by_falling_part, parts);
    g_autofree bool *is_strong = g_new0(bool, tokens->count);
    mark_strongest(tokens, parts, order, 1, is_strong);
    mark_strongest(tokens, parts, order, -1, is_strong);
    bool wants_all = request_flag(request, "all");
    for (size_t rank = 0; rank < tokens->count; rank++) {
        size_t i = order[rank];
        if (!(wants_all ? is_listed(tokens, parts, i) : is_strong[i]))
            continue;
        const char *spelling = g_hash_table_lookup(spellings, GUINT_TO_POINTER(tokens->hashes[i]));
        json_t *line = json_pack("{s:s, s:i, s:f, s:o}", "token", spelling, "occurrences",
                                 tokens->occurrences[i], "weight", parts[i], "personal",
                                 counts_of(evidence->site ? evidence->own : NULL, i));
        if (uid_is_admin(request->peer->uid))
            json_object_set_new(line, "site",
                                counts_of(evidence->site ? evidence->site : evidence->own, i));
        if (!request_send_part(request, line, error))
            return false;
    }
    return true;
}

/* The report on this message or a near-copy that has the last word, or NULL. */
static json_t *describe_hold(const Evidence *evidence, const Ruling *ruling)
{
    double own = report_hold_apply(evidence->own, 0);
    double pull = own != 0 ? own : report_hold_apply(evidence->site, 0);
    if (pull == 0 || ruling->verdict != (pull > 0 ? VERDICT_SPAM : VERDICT_HAM))
        return NULL;
    return json_pack("{s:s, s:s}", "label", label_names[pull > 0 ? LABEL_SPAM : LABEL_HAM], "model",
                     own != 0 && evidence->site ? "personal" : "site");
}

/* The passage that the score comes from, or NULL. */
static json_t *describe_passage(const Evidence *evidence)
{
    ScorePassage passage = score_passage(evidence);
    g_autofree char *whole = passage.text;
    if (!whole)
        return NULL;
    g_autofree char *start =
        g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), PASSAGE_CHARACTERS));
    return json_pack("{s:s+, s:b, s:f}", "text", start, strlen(start) < strlen(whole) ? " …" : "",
                     "hidden", passage.is_hidden, "whole_score",
                     score_probability(passage.whole_log_odds));
}

/* All that bears on the verdict besides the tokens. */
static json_t *describe_grounds(const Scan *scan, const Ruling *ruling)
{
    static const char *const acquaintances[] = {
        [ACQUAINTANCE_WRITTEN_TO] = "written-to", [ACQUAINTANCE_REPLY] = "reply"};
    g_auto(Addressing) addressing = addressing_of(scan->mail, false);
    const Fact *rule = scan->choice.rule;
    bool is_by_score = !rule && !scan->is_gtube;
    return json_pack("{s:b, s:s*, s:s*, s:s*, s:s*, s:o*, s:o*}", "gtube", scan->is_gtube, //
                     "from", addressing.from,                                              //
                     "sender", rule ? rule->text : NULL,                                   //
                     "doubt", doubt_names[scan->choice.doubt],                             //
                     "acquaintance", acquaintances[scan->evidence.acquaintance],           //
                     "passage", is_by_score ? describe_passage(&scan->evidence) : NULL,    //
                     "report", is_by_score ? describe_hold(&scan->evidence, ruling) : NULL);
}

json_t *serve_explain(Request *request, GError **error)
{
    g_autoptr(Mail) mail = request_read_mail(request, error);
    if (!mail)
        return NULL;
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(Scan) scan =
        scan_begin(filter_models(request->filter), request->policy, mail, spellings);
    Ruling ruling;
    if (!scan_rule(&scan, request->model, &ruling, error) ||
        (scan.is_gtube && !models_look_up(scan.models, request->model, &scan.evidence, error)))
        return NULL;
    g_autofree double *parts = g_new0(double, scan.tokens->count);
    double share = score_explain(&scan.evidence, parts);
    if (!send_tokens(request, &scan, spellings, parts, error))
        return NULL;
    json_t *reply = reply_ruling(&ruling);
    json_object_set_new(reply, "user", reply_model_name(request->model));
    json_object_set_new(reply, "personal_share", json_real(share));
    json_object_set_new(reply, "tokens", count_listed(scan.tokens, parts));
    json_object_update_new(reply, describe_grounds(&scan, &ruling));
    return reply;
}
