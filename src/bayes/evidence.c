#include "bayes/evidence.h"

void evidence_clear(Evidence *evidence)
{
    g_clear_pointer(&evidence->own, g_free);
    g_clear_pointer(&evidence->site, g_free);
}

Evidence evidence_that_adds_up(const Evidence *evidence)
{
    ModelCounts *site = evidence->site;
    bool adds_up =
        site && totals_reports(&site->totals) > 0 && site->method == evidence->own->method;
    return (Evidence){evidence->tokens, evidence->own, .site = adds_up ? site : NULL};
}
