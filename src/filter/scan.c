#include "filter/scan.h"

Scan scan_begin(Models *models, const Policy *policy, Mail *mail, GHashTable *spellings)
{
    Scan scan = {models, .policy = policy};
    scan.evidence.tokens = scan.tokens = tokenize(mail, spellings, &scan.is_gtube);
    return scan;
}

void scan_clear(Scan *scan)
{
    evidence_clear(&scan->evidence);
    g_clear_pointer(&scan->tokens, g_free);
}

static Score score(Scan *scan)
{
    const Evidence *evidence = &scan->evidence;
    if (evidence->site && totals_reports(&evidence->own->totals) > 0)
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
    bool looked = models_look_up(scan->models, model, &scan->evidence, error);
    *ruling = looked ? ruling_of(score(scan), &rules) : ruling_unscanned(&rules);
    return looked;
}
