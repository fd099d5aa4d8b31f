#include "bayes/score.h"
#include "daemon/control/handlers.h"
#include "filter/exempt_key.h"
#include "filter/exempt_mail.h"
#include "filter/scan.h"

enum { WORDS_PER_SIDE = 8, OTHERS_PER_SIDE = 5 };

typedef struct Reading {
    Mail *mail;
    ExemptKey *key; /* may be NULL */
} Reading;

static void feed(void *context, const char *bytes, size_t size)
{
    Reading *reading = context;
    mail_feed(reading->mail, bytes, size);
    if (reading->key && !exempt_key_saw_verdict(reading->key))
        exempt_key_feed(reading->key, bytes, size);
}

/* Reads the request's message, and judges it with the request's model. */
static bool scan_message(Request *request, GHashTable *spellings, ExemptKey *key, Scan *scan,
                         Ruling *ruling, GError **error)
{
    g_autoptr(Mail) mail = mail_new();
    if (!request_read(request, feed, &(Reading){mail, key}, error))
        return false;
    *scan = scan_begin(filter_models(request->filter), request->policy, mail, spellings);
    return scan_rule(scan, request->model, ruling, error);
}

/* The milter leaves no verdict on exempt mail, so a copy that has one came some other way. */
static bool is_exempt(const Request *request, ExemptKey *key)
{
    const char *user = request_text(request, "user");
    return policy_exempts_recipient(request->policy, user ? user : request->model) ||
           (!exempt_key_saw_verdict(key) &&
            exempt_mail_has(policy_settings(request->policy)->database, exempt_key_finish(key)));
}

static json_t *header_lines(const Ruling *ruling)
{
    Header headers[HEADER_COUNT];
    size_t count = ruling_headers(ruling, headers);
    json_t *lines = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(lines, json_sprintf("%s: %s", headers[i].name, headers[i].value));
    return lines;
}

json_t *serve_check(Request *request, GError **error)
{
    g_autoptr(ExemptKey) key = request_flag(request, "headers") ? exempt_key_new() : NULL;
    g_auto(Scan) scan = {0};
    Ruling ruling;
    if (!scan_message(request, NULL, key, &scan, &ruling, error))
        return NULL;
    json_t *reply = reply_ruling(&ruling);
    if (key)
        json_object_set_new(reply, "headers",
                            is_exempt(request, key) ? json_array() : header_lines(&ruling));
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
        if (!wants_all && !is_strong[i])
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

json_t *serve_explain(Request *request, GError **error)
{
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(Scan) scan = {0};
    Ruling ruling;
    if (!scan_message(request, spellings, NULL, &scan, &ruling, error) ||
        (scan.is_gtube && !models_look_up(scan.models, request->model, &scan.evidence, error)))
        return NULL;
    g_autofree double *parts = g_new0(double, scan.tokens->count);
    double share = score_explain(&scan.evidence, parts);
    if (!send_tokens(request, &scan, spellings, parts, error))
        return NULL;
    json_t *reply = reply_ruling(&ruling);
    json_object_set_new(reply, "personal_share", json_real(share));
    json_object_set_new(reply, "tokens", json_integer((json_int_t)scan.tokens->count));
    json_object_set_new(reply, "gtube", json_boolean(scan.is_gtube));
    return reply;
}
