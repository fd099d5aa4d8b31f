#include "filter/ruling.h"

#include <math.h>

#define CERTAIN_LOG_ODDS 100.0

Ruling ruling_of(Score score, const Rules *rules)
{
    if (!score.is_trained)
        score.log_odds = 0;
    if (!isfinite(score.log_odds)) /* from damaged counts */
        return ruling_unscanned(rules);
    double probability = score_probability(score.log_odds);
    Verdict verdict =
        score.is_trained ? verdict_of(probability, rules->thresholds) : VERDICT_UNTRAINED;
    bool acts = verdict == VERDICT_SPAM && probability >= rules->action_threshold;
    return (Ruling){
        .verdict = verdict,
        .score = probability,
        .log_odds = score.log_odds,
        .required = rules->thresholds.spam,
        .is_personal = score.is_personal,
        .action = acts ? (Action)rules->action : ACTION_NONE,
    };
}

Ruling ruling_unscanned(const Rules *rules)
{
    Ruling ruling = ruling_of((Score){0}, rules);
    ruling.verdict = VERDICT_UNSCANNED;
    return ruling;
}

Ruling ruling_gtube(const Rules *rules)
{
    return ruling_of((Score){CERTAIN_LOG_ODDS, .is_trained = true}, rules);
}

Ruling ruling_by_sender(FactKind sender_rule, bool is_personal, const Rules *rules)
{
    bool blocks = sender_rule == FACT_BLOCK;
    return (Ruling){
        .verdict = blocks ? VERDICT_SPAM : VERDICT_HAM,
        .score = blocks,
        .log_odds = blocks ? CERTAIN_LOG_ODDS : -CERTAIN_LOG_ODDS,
        .required = rules->thresholds.spam,
        .is_personal = is_personal,
        .sender_rule = sender_rule,
    };
}

bool ruling_is_milder(const Ruling *a, const Ruling *b)
{
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict;
    if (a->log_odds != b->log_odds)
        return a->log_odds < b->log_odds;
    if (a->required != b->required)
        return a->required > b->required;
    return !a->is_personal;
}

Ruling ruling_combine(const Ruling *a, const Ruling *b)
{
    Ruling milder = ruling_is_milder(a, b) ? *a : *b;
    milder.action = a->action == b->action ? a->action : ACTION_NONE;
    return milder;
}

const char *ruling_model_name(const Ruling *ruling)
{
    return ruling->is_personal ? "personal" : "site";
}

/* The headers that other filters write too. Returns the place after them. */
static Header *add_customary(const Ruling *ruling, Header *header)
{
    bool is_spam = ruling->verdict == VERDICT_SPAM;
    if (is_spam)
        *header++ = (Header){header_names[HEADER_FLAG], "YES"};
    header->name = header_names[HEADER_STATUS];
    /* Sieve's spamtest takes a header without a score for "not tested" (RFC 5235, 3.2). */
    if (ruling->verdict == VERDICT_UNTRAINED || ruling->verdict == VERDICT_UNSCANNED)
        g_snprintf(header->value, sizeof header->value, "No, required=%.3f", ruling->required);
    else
        g_snprintf(header->value, sizeof header->value, "%s, score=%.3f required=%.3f",
                   is_spam ? "Yes" : "No", ruling->score, ruling->required);
    return header + 1;
}

size_t ruling_headers(const Ruling *ruling, bool is_trial, Header headers[HEADER_COUNT])
{
    Header *header = is_trial ? headers : add_customary(ruling, headers);
    header->name = header_names[HEADER_VERDICT];
    bool is_by_rule = ruling->sender_rule != FACT_NONE;
    g_snprintf(header->value, sizeof header->value, "%s; score=%.3f; model=%s%s%s",
               verdict_names[ruling->verdict], ruling->score, ruling_model_name(ruling),
               is_by_rule ? "; rule=" : "", is_by_rule ? fact_rules[ruling->sender_rule].name : "");
    return (size_t)(header + 1 - headers);
}
