#include "model/learning.h"

#include "bayes/score.h"
#include "store/outbox.h"

#include <string.h>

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
    views->own = model_edit_view(batch_edit(batch, model), tokens);
    if (!is_site_model(model))
        views->site = model_edit_view(batch_edit(batch, SITE_MODEL), tokens);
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
static void trim(Batch *batch, const char *model, int64_t max_reports)
{
    ModelEdit *edit = batch_edit(batch, model);
    const ModelRow *row = model_edit_row(edit);
    while (model_row_reports(row) > max_reports ||
           row->ledger_tokens > max_reports * TOKENS_PER_REPORT_MAX) {
        const int64_t *messages = row->totals.messages;
        Label commoner = messages[LABEL_SPAM] >= messages[LABEL_HAM] ? LABEL_SPAM : LABEL_HAM;
        Report oldest;
        if (!ledger_find_oldest(batch_db(batch), row->id, commoner, &oldest))
            return;
        model_edit_remove(edit, &oldest);
        outbox_note_forget(batch_db(batch), model, &oldest.digest);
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

/* `views` are current, and are kept so. */
static void add(Batch *batch, const char *model, Report *report, const Tokens *tokens, Views *views)
{
    ModelEdit *edit = batch_edit(batch, model);
    ModelRow *row = model_edit_row(edit);
    if (row->id == 0)
        row->site_changes = model_edit_row(batch_edit(batch, SITE_MODEL))->changes;
    report->weight = weigh(tokens, report->label, views);
    model_edit_add(edit, report, tokens, &views->own);
}

static void apply(Batch *batch, Feedback *feedback)
{
    ModelEdit *edit = batch_edit(batch, feedback->model);
    ModelRow *row = model_edit_row(edit);
    const Tokens *tokens = feedback->tokens;
    Report known;
    bool is_known = ledger_find(batch_db(batch), row->id, &feedback->report.digest, &known);
    feedback->outcome = outcome_of(feedback, is_known ? &known : NULL);
    /* What changes nothing here may change something in a cluster that is ahead of this host. */
    if (feedback->intent == INTENT_FORGET)
        outbox_note_forget(batch_db(batch), feedback->model, &feedback->report.digest);
    else if (feedback->intent == INTENT_REPORT && feedback->outcome == OUTCOME_UNCHANGED)
        outbox_note_report(batch_db(batch), feedback->model, &known);

    g_auto(Views) views = {0};
    look(batch, feedback->model, tokens, &views);
    feedback->before = feedback->after = score(tokens, &views);
    if (feedback->outcome == OUTCOME_UNCHANGED || feedback->outcome == OUTCOME_UNKNOWN)
        return;
    if (is_known) {
        model_edit_remove(edit, &known);
        look(batch, feedback->model, tokens, &views);
    }
    if (feedback->intent != INTENT_FORGET) {
        add(batch, feedback->model, &feedback->report, tokens, &views);
        outbox_note_report(batch_db(batch), feedback->model, &feedback->report);
        trim(batch, feedback->model, feedback->max_reports);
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
    ModelEdit *edit = batch_edit(batch, model);
    int64_t reports = model_row_reports(model_edit_row(edit));
    model_edit_start_over(edit, (Method)model_edit_row(edit)->method);
    outbox_note_reset(batch_db(batch), model);
    return reports;
}

static bool is_same(Db *db, const Report *known, const Report *report, const Tokens *tokens)
{
    if (known->label != report->label || known->reported != report->reported ||
        known->tokenizer != report->tokenizer)
        return false;
    g_autoptr(Tokens) kept = ledger_tokens(db, known);
    return kept->count == tokens->count &&
           memcmp(kept->hashes, tokens->hashes, tokens_packed_size(tokens)) == 0;
}

bool learning_adopt(Batch *batch, const char *model, Report report, const Tokens *tokens)
{
    ModelEdit *edit = batch_edit(batch, model);
    Report known;
    bool is_known = ledger_find(batch_db(batch), model_edit_row(edit)->id, &report.digest, &known);
    if (is_known && tokens && is_same(batch_db(batch), &known, &report, tokens))
        return false;
    if (is_known)
        model_edit_remove(edit, &known);
    if (tokens) {
        g_auto(Views) views = {0};
        look(batch, model, tokens, &views);
        add(batch, model, &report, tokens, &views);
    }
    return is_known || tokens;
}

void learning_adopt_reset(Batch *batch, const char *model)
{
    Db *db = batch_db(batch);
    ModelEdit *edit = batch_edit(batch, model);
    ModelRow *row = model_edit_row(edit);
    Digest key = outbox_model_key(model);
    g_autoptr(GArray) reports = ledger_list(db, row->id);
    model_edit_start_over(edit, (Method)row->method);
    row->ledger_tokens = 0;
    for (guint i = 0; i < reports->len; i++) {
        Report *report = &g_array_index(reports, Report, i);
        if (!outbox_covers(db, &key, &report->digest)) {
            model_edit_discard(edit, report);
            continue;
        }
        g_autoptr(Tokens) tokens = ledger_tokens(db, report);
        row->ledger_tokens += (int64_t)tokens->count;
        model_edit_recount(edit, report, report->weight);
    }
}
