#include "bayes/score.h"
#include "daemon/control/handlers.h"
#include "filter/scan.h"
#include "tokens/tokenizer.h"

enum { WORDS_PER_SIDE = 8, OTHERS_PER_SIDE = 5 };

static void feed(void *mail, const char *bytes, size_t size)
{
    mail_feed(mail, bytes, size);
}

static Tokens *read_tokens(Request *request, GHashTable *spellings, bool *is_gtube, GError **error)
{
    g_autoptr(Mail) mail = mail_new();
    return request_read(request, feed, mail, error) ? tokenize(mail, spellings, is_gtube) : NULL;
}

static json_t *header_lines(const Request *request, const Ruling *ruling)
{
    const char *user = request_text(request, "user");
    Header headers[HEADER_COUNT];
    size_t count = policy_exempts_recipient(request->policy, user ? user : request->model)
                       ? 0
                       : ruling_headers(ruling, headers);
    json_t *lines = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(lines, json_sprintf("%s: %s", headers[i].name, headers[i].value));
    return lines;
}

json_t *serve_check(Request *request, GError **error)
{
    g_auto(Scan) scan = {request->filter->cache, .policy = request->policy};
    g_autoptr(Tokens) tokens = read_tokens(request, NULL, &scan.is_gtube, error);
    scan.tokens = tokens;
    Ruling ruling;
    if (!tokens || !scan_rule(&scan, request->model, &ruling, error))
        return NULL;
    json_t *reply = reply_ruling(&ruling);
    if (request_flag(request, "headers"))
        json_object_set_new(reply, "headers", header_lines(request, &ruling));
    return reply;
}

static int by_falling_part(const void *a, const void *b, void *parts)
{
    double x = ((const double *)parts)[*(const size_t *)a];
    double y = ((const double *)parts)[*(const size_t *)b];
    return (x < y) - (x > y);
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
        is_strong[i] |= side * parts[i] > 0 && (*places)-- > 0;
    }
}

static json_t *counts_of(const View *view, size_t index)
{
    Tally tally = view->evidence ? view->evidence->tallies[index] : (Tally){0};
    return json_pack("{s:f, s:f}", "spam", score_count(view->method, tally.of[LABEL_SPAM]), "ham",
                     score_count(view->method, tally.of[LABEL_HAM]));
}

static bool send_tokens(Request *request, const Scan *scan, GHashTable *spellings, double *parts,
                        GError **error)
{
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
        if (!wants_all && !is_strong[i])
            continue;
        const char *spelling = g_hash_table_lookup(spellings, GUINT_TO_POINTER(tokens->hashes[i]));
        json_t *line = json_pack("{s:s, s:i, s:f, s:o}", "token", spelling, "occurrences",
                                 tokens->occurrences[i], "weight", parts[i], "personal",
                                 counts_of(&scan->user, i));
        if (uid_is_admin(request->peer->uid))
            json_object_set_new(line, "site", counts_of(&scan->site, i));
        if (!request_send_part(request, line, error))
            return false;
    }
    return true;
}

json_t *serve_explain(Request *request, GError **error)
{
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(Scan) scan = {request->filter->cache, .policy = request->policy};
    g_autoptr(Tokens) tokens = read_tokens(request, spellings, &scan.is_gtube, error);
    scan.tokens = tokens;
    Ruling ruling;
    if (!tokens || !scan_rule(&scan, request->model, &ruling, error) ||
        (scan.is_gtube && !scan_look(&scan, request->model, error)))
        return NULL;
    Blend blend = view_blend(&scan.user, &scan.site);
    g_autofree double *parts = g_new0(double, tokens->count);
    double share = score_explain(blend.method, tokens, blend.own, blend.site, parts);
    if (!send_tokens(request, &scan, spellings, parts, error))
        return NULL;
    json_t *reply = reply_ruling(&ruling);
    json_object_set_new(reply, "personal_share", json_real(blend.is_personal ? share : 0));
    json_object_set_new(reply, "tokens", json_integer((json_int_t)tokens->count));
    json_object_set_new(reply, "gtube", json_boolean(scan.is_gtube));
    return reply;
}
