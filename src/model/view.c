#include "model/view.h"

#include "bayes/score.h"

void view_clear(View *view)
{
    g_clear_pointer(&view->evidence, g_free);
}

static bool has_reports(const View *view)
{
    const Evidence *evidence = view ? view->evidence : NULL;
    return evidence &&
           evidence->totals.messages[LABEL_HAM] + evidence->totals.messages[LABEL_SPAM] > 0;
}

const Evidence *view_as_base(const View *site, Method method)
{
    return has_reports(site) && site->method == method ? site->evidence : NULL;
}

Blend view_blend(const View *user, const View *site)
{
    if (has_reports(user)) {
        /* While a change of method is working through the models, the two may not add up. */
        const Evidence *base = view_as_base(site, user->method);
        if (base || !has_reports(site) || score_is_trained(user->evidence, NULL))
            return (Blend){user->method, user->evidence, base, true};
    }
    return (Blend){site->method, site->evidence, NULL, false};
}

Score view_score(const Tokens *tokens, const View *user, const View *site)
{
    Blend blend = view_blend(user, site);
    bool is_trained = score_is_trained(blend.own, blend.site);
    return (Score){is_trained ? score_log_odds(blend.method, tokens, blend.own, blend.site) : 0,
                   is_trained, blend.is_personal};
}
