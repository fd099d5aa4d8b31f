#include "filter/scan.h"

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
}

static bool look_up(Scan *scan, const char *model, GError **error)
{
    Evidence *evidence = &scan->evidence;
    evidence->acquaintance = ACQUAINTANCE_NONE;
    if (!models_look_up(scan->models, model, evidence, error))
        return false;
    if (!evidence->own->has_facts)
        return true;
    if (!scan->sender)
        scan->sender = sender_of(scan->mail, scan->policy);
    return correspondents_look_up(scan->models, model, scan->sender, scan->policy,
                                  &evidence->acquaintance, error);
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
    *ruling = looked ? ruling_of(score(scan), &rules) : ruling_unscanned(&rules);
    return looked;
}
