#include "model/learning.h"

#include "model/model_parts.h"
#include "model/refit_scheduler.h"
#include "store/outbox.h"

const char *const outcome_names[] = {"learned",   "relabelled", "unchanged",
                                     "forgotten", "unknown",    "ignored"};

void feedback_clear(Feedback *feedback)
{
    g_clear_pointer(&feedback->model, g_free);
    g_clear_pointer(&feedback->tokens, g_free);
}

/* Drops the oldest reports of whichever label has more, so that the rarer one is never starved. */
static void trim(Batch *batch, const char *model)
{
    const ModelSettings *settings = batch_settings(batch);
    int64_t max_reports =
        is_site_model(model) ? settings->max_site_reports : settings->max_user_reports;
    ModelEdit *edit = batch_edit(batch, model);
    const ModelRow *row = model_edit_row(edit);
    while (totals_reports(&row->totals) > max_reports ||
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

static void apply(Batch *batch, Feedback *feedback)
{
    Db *db = batch_db(batch);
    const char *model = feedback->model;
    ModelEdit *edit = batch_edit(batch, model);
    Report known;
    bool is_known = ledger_find(db, model_edit_row(edit)->id, &feedback->report.digest, &known);
    feedback->outcome = outcome_of(feedback, is_known ? &known : NULL);
    /* What changes nothing here may change something in a cluster that is ahead of this host. */
    if (feedback->intent == INTENT_FORGET)
        outbox_note_forget(db, model, &feedback->report.digest);
    else if (feedback->intent == INTENT_REPORT && feedback->outcome == OUTCOME_UNCHANGED)
        outbox_note_report(db, model, &known);

    g_auto(Evidence) evidence = {.tokens = feedback->tokens};
    batch_look_up(batch, model, &evidence);
    feedback->before = feedback->after = score_of(&evidence);
    if (feedback->outcome == OUTCOME_UNCHANGED || feedback->outcome == OUTCOME_UNKNOWN)
        return;
    if (is_known) {
        model_edit_remove(edit, &known);
        batch_look_up(batch, model, &evidence);
    }
    if (feedback->intent != INTENT_FORGET) {
        batch_add_report(batch, model, &feedback->report, &evidence);
        outbox_note_report(db, model, &feedback->report);
        trim(batch, model);
    }
    feedback->after = score_of(&evidence);
}

static void learn(Batch *batch, void *data)
{
    Feedback *feedback = data;
    /* The user's model goes first, so that it holds the correction whatever the site's does. */
    apply(batch, feedback);
    if (!feedback->trains_site || feedback->outcome == OUTCOME_UNKNOWN)
        return;
    Feedback shared = {feedback->intent, SITE_MODEL, feedback->report, .tokens = feedback->tokens};
    apply(batch, &shared);
    g_auto(Evidence) evidence = {.tokens = feedback->tokens};
    batch_look_up(batch, feedback->model, &evidence);
    feedback->after = score_of(&evidence);
}

void learning_submit(Models *models, Lane *lane, Feedback *feedback)
{
    bool is_ignored = feedback->outcome == OUTCOME_IGNORED;
    feedback->job = (Job){learn, feedback, .is_patient = feedback->is_bulk, .is_done = is_ignored};
    if (!is_ignored)
        writer_submit(models->writer, lane, &feedback->job);
}

bool learning_is_done(Models *models, const Feedback *feedback)
{
    return writer_has_done(models->writer, &feedback->job);
}

bool learning_wait(Models *models, Feedback *feedback, GError **error)
{
    return writer_wait(models->writer, &feedback->job, error);
}

typedef struct Reset {
    const char *model;
    int64_t reports;
} Reset;

static void erase(Batch *batch, void *data)
{
    Reset *reset = data;
    ModelEdit *edit = batch_edit(batch, reset->model);
    reset->reports = totals_reports(&model_edit_row(edit)->totals);
    model_edit_erase(edit);
    outbox_note_reset(batch_db(batch), reset->model);
}

bool learning_reset(Models *models, const char *model, int64_t *erased, GError **error)
{
    Reset reset = {.model = model};
    if (!writer_run(models->writer, erase, &reset, error))
        return false;
    if (is_site_model(model))
        refit_in_background(models, NULL);
    *erased = reset.reports;
    return true;
}
