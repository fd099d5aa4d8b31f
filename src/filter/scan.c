#include "filter/scan.h"

#include "store/model_row.h"

void scan_clear(Scan *scan)
{
    view_clear(&scan->site);
    view_clear(&scan->user);
}

bool scan_look(Scan *scan, const char *model, GError **error)
{
    view_clear(&scan->user);
    return (scan->site.evidence ||
            cache_view(scan->cache, SITE_MODEL, scan->tokens, &scan->site, error)) &&
           (is_site_model(model) ||
            cache_view(scan->cache, model, scan->tokens, &scan->user, error));
}

static Score score(Scan *scan)
{
    if (view_blend(&scan->user, &scan->site).is_personal)
        return view_score(scan->tokens, &scan->user, &scan->site);
    if (!scan->has_site_score)
        scan->site_score = view_score(scan->tokens, NULL, &scan->site);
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
    bool looked = scan_look(scan, model, error);
    *ruling = looked ? ruling_of(score(scan), &rules) : ruling_unscanned(&rules);
    return looked;
}
