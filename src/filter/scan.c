#include "filter/scan.h"

#include "model/facts.h"
#include "senders/correspondents.h"

Scan scan_begin(Models *models, const Policy *policy, Mail *mail, GHashTable *spellings)
{
    Scan scan = {models, policy, .mail = mail};
    scan.evidence.tokens = scan.tokens = tokenize(mail, spellings, &scan.is_gtube);
    return scan;
}

void scan_clear(Scan *scan)
{
    evidence_clear(&scan->evidence);
    g_clear_pointer(&scan->tokens, g_free);
    g_clear_pointer(&scan->sender, sender_free);
    g_clear_pointer(&scan->own_facts, g_array_unref);
    g_clear_pointer(&scan->site_facts, g_array_unref);
}

/* One read of the database finds both the rules and the correspondents. */
static GArray *find_facts(Scan *scan, const char *model, GError **error)
{
    if (!scan->sender)
        scan->sender = sender_of(scan->mail, scan->policy);
    g_autoptr(GArray) facts = facts_new();
    sender_rules_add_keys(facts, scan->sender);
    if (!is_site_model(model))
        correspondents_add_keys(facts, scan->sender);
    return facts_look_up(scan->models, model, facts, error) ? g_steal_pointer(&facts) : NULL;
}

static bool look_up(Scan *scan, const char *model, GError **error)
{
    Evidence *evidence = &scan->evidence;
    evidence->acquaintance = ACQUAINTANCE_NONE;
    scan->choice = (RuleChoice){0};
    g_clear_pointer(&scan->own_facts, g_array_unref);
    if (!models_look_up(scan->models, model, evidence, error))
        return false;
    const ModelCounts *site = evidence->site ? evidence->site : evidence->own;
    if (site->has_facts && !scan->site_facts) {
        scan->site_facts = find_facts(scan, SITE_MODEL, error);
        if (!scan->site_facts)
            return false;
    }
    if (evidence->site && evidence->own->has_facts) {
        scan->own_facts = find_facts(scan, model, error);
        if (!scan->own_facts)
            return false;
        evidence->acquaintance =
            correspondents_acquaintance(scan->own_facts, scan->sender, scan->policy, model);
    }
    scan->choice =
        sender_rules_choose(scan->sender, scan->own_facts, scan->site_facts, scan->policy, model);
    return true;
}

static Score score(Scan *scan)
{
    const Evidence *evidence = &scan->evidence;
    if (evidence->acquaintance != ACQUAINTANCE_NONE ||
        (evidence->site && totals_reports(&evidence->own->totals) > 0))
        return score_of(evidence);
    if (!scan->has_site_score)
        scan->site_score = score_of(evidence);
    scan->has_site_score = true;
    return scan->site_score;
}

bool scan_rule(Scan *scan, const char *model, Ruling *ruling, GError **error)
{
    Rules rules = policy_rules(scan->policy, model);
    if (scan->is_gtube) {
        *ruling = ruling_gtube(&rules);
        return true;
    }
    bool looked = look_up(scan, model, error);
    if (!looked)
        *ruling = ruling_unscanned(&rules);
    else if (scan->choice.rule)
        *ruling = ruling_by_sender(scan->choice.rule->kind, scan->choice.is_personal, &rules);
    else
        *ruling = ruling_of(score(scan), &rules);
    return looked;
}

FactKind scan_sender_rule(Models *models, const Policy *policy, Mail *mail, const char *model,
                          bool *is_personal)
{
    g_auto(Scan) scan = {models, policy, .mail = mail};
    scan.evidence.tokens = scan.tokens = tokens_new(0);
    look_up(&scan, model, NULL);
    *is_personal = scan.choice.is_personal;
    return scan.choice.rule ? scan.choice.rule->kind : FACT_NONE;
}
