#include "filter/learning.h"

#include "bayes/score.h"
#include "store/ledger.h"

const char *const outcome_names[] = {"learned",   "relabelled", "unchanged",
                                     "forgotten", "unknown",    "ignored"};

/* A model's view of a message, with the site's if the model is a user's. */
typedef struct Views {
    View own;
    View site;
} Views;

static void views_clear(Views *views)
{
    view_clear(&views->own);
    view_clear(&views->site);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Views, views_clear)

static void look(Batch *batch, const char *model, const Tokens *tokens, Views *views)
{
    views_clear(views);
    views->own = draft_view(batch_draft(batch, model), tokens);
    if (!is_site_model(model))
        views->site = draft_view(batch_draft(batch, SITE_MODEL), tokens);
}

static Score score(const Tokens *tokens, const Views *views)
{
    return views->site.evidence ? view_score(tokens, &views->own, &views->site)
                                : view_score(tokens, NULL, &views->own);
}

static uint32_t weigh(const Tokens *tokens, Label label, const Views *views)
{
    return score_weigh(views->own.method, tokens, label, views->own.evidence,
                       view_as_base(&views->site, views->own.method));
}

uint32_t learning_weigh(Batch *batch, const char *model, const Report *report)
{
    g_autoptr(Tokens) tokens = ledger_tokens(batch_db(batch), report);
    g_auto(Views) views = {0};
    look(batch, model, tokens, &views);
    return weigh(tokens, report->label, &views);
}

void feedback_clear(Feedback *feedback)
{
    g_clear_pointer(&feedback->model, g_free);
    g_clear_pointer(&feedback->tokens, g_free);
}

/* Drops the oldest reports of whichever label has more, so that the rarer one is never starved. */
static void trim(Batch *batch, Draft *draft, int64_t max_reports)
{
    const ModelRow *row = draft_row(draft);
    while (model_row_reports(row) > max_reports ||
           row->ledger_tokens > max_reports * TOKENS_PER_REPORT_MAX) {
        const int64_t *messages = row->totals.messages;
        Label commoner = messages[LABEL_SPAM] >= messages[LABEL_HAM] ? LABEL_SPAM : LABEL_HAM;
        Report oldest;
        if (!ledger_find_oldest(batch_db(batch), row->id, commoner, &oldest))
            return;
        draft_remove(draft, &oldest);
    }
}

static Outcome outcome_of(const Feedback *feedback, const Report *known)
{
    if (feedback->intent == INTENT_FORGET)
        return known ? OUTCOME_FORGOTTEN : OUTCOME_UNKNOWN;
    if (!known)
        return OUTCOME_LEARNED;
    bool is_outdated =
        feedback->intent == INTENT_IMPORT && known->reported > feedback->report.reported;
    return known->label == feedback->report.label || is_outdated ? OUTCOME_UNCHANGED
                                                                 : OUTCOME_RELABELLED;
}

static void apply(Batch *batch, Feedback *feedback)
{
    Draft *draft = batch_draft(batch, feedback->model);
    ModelRow *row = draft_row(draft);
    const Tokens *tokens = feedback->tokens;
    Report known;
    bool is_known = ledger_find(batch_db(batch), row->id, &feedback->report.digest, &known);
    feedback->outcome = outcome_of(feedback, is_known ? &known : NULL);

    g_auto(Views) views = {0};
    look(batch, feedback->model, tokens, &views);
    feedback->before = feedback->after = score(tokens, &views);
    if (feedback->outcome == OUTCOME_UNCHANGED || feedback->outcome == OUTCOME_UNKNOWN)
        return;
    if (is_known) {
        draft_remove(draft, &known);
        look(batch, feedback->model, tokens, &views);
    }
    if (feedback->intent != INTENT_FORGET) {
        if (row->id == 0)
            row->site_changes = draft_row(batch_draft(batch, SITE_MODEL))->changes;
        feedback->report.weight = weigh(tokens, feedback->report.label, &views);
        draft_add(draft, &feedback->report, tokens, &views.own);
        trim(batch, draft, feedback->max_reports);
    }
    feedback->after = score(tokens, &views);
}

void learning_apply(Batch *batch, Feedback *feedback)
{
    /* The user's model goes first, so that it holds the correction whatever the site's does. */
    apply(batch, feedback);
    /* A user takes back from the site only what they reported themselves. */
    if (feedback->max_site_reports == 0 || feedback->outcome == OUTCOME_UNKNOWN)
        return;
    Feedback shared = *feedback;
    shared.model = SITE_MODEL;
    shared.max_reports = feedback->max_site_reports;
    apply(batch, &shared);
    g_auto(Views) views = {0};
    look(batch, feedback->model, feedback->tokens, &views);
    feedback->after = score(feedback->tokens, &views);
}

int64_t learning_reset(Batch *batch, const char *model)
{
    Draft *draft = batch_draft(batch, model);
    int64_t reports = model_row_reports(draft_row(draft));
    draft_start_over(draft, (Method)draft_row(draft)->method);
    return reports;
}
