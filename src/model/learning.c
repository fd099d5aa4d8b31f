#include "model/learning.h"

#include "bayes/passages/lesson.h"
#include "model/facts.h"
#include "model/model_parts.h"
#include "model/refits/refit_scheduler.h"
#include "model/sync_memory.h"
#include "model/writing/trim.h"
#include "store/day_table.h"
#include "store/outbox.h"
#include "store/sync_tables.h"
#include "tokens/tokenizer.h"

enum {
    /* Of a first training on ham, so many reports are weighed at once, and then one in so many. */
    FIRST_WEIGHED = 64,
    WEIGHED_INTERVAL = 16,
    /* The writer has time to tokenize a short message while fewer jobs than this are waiting. */
    SPARE_TIME_JOBS = 4,
    UNREAD_BYTES_MAX = 64 * 1024,
};

const char *const outcome_names[] = {"learned",   "relabelled", "unchanged",
                                     "forgotten", "unknown",    "ignored"};

void feedback_clear(Feedback *feedback)
{
    g_clear_pointer(&feedback->model, g_free);
    g_clear_pointer(&feedback->tokens, g_free);
    g_clear_pointer(&feedback->mail, mail_free);
    g_clear_pointer(&feedback->facts, g_array_unref);
}

static bool may_forget(const Report *request, const Report *known)
{
    return (request->source != SOURCE_INFERRED || known->source == SOURCE_INFERRED) &&
           (digest_is_zero(&request->giver) || digest_equal(&request->giver, &known->giver));
}

/* Whether a report takes the place of an earlier one on the same message. hamsift_put in
 * cluster/shared_schema.c decides the same between hosts. */
static bool may_replace(const Report *report, const Report *known, Intent intent)
{
    bool is_repeat = report->label == known->label;
    /* In the site's model a user cannot overrule an admin, nor take over another user's report. */
    if (!digest_is_zero(&report->giver) && !digest_equal(&report->giver, &known->giver) &&
        (is_repeat || digest_is_zero(&known->giver)))
        return false;
    /* An inferred report may overrule a move, since the message may have been moved back while the
     * IMAP hook was not running. */
    if (report->source == SOURCE_INFERRED && (is_repeat || known->source == SOURCE_COMMAND))
        return false;
    if (intent != INTENT_IMPORT ||
        (known->source == SOURCE_INFERRED && report->source != SOURCE_INFERRED))
        return true;
    return report->reported > known->reported ||
           (report->reported == known->reported && !is_repeat);
}

/* `known` is NULL if the ledger has no report on the message. */
static Outcome forget(Batch *batch, Feedback *feedback, const Report *known)
{
    const Report *request = &feedback->report;
    bool is_guess = request->source == SOURCE_INFERRED;
    feedback->has_changed_ledger = known && may_forget(request, known);
    if (feedback->has_changed_ledger)
        outbox_note(batch_db(batch), is_guess ? CHANGE_RETRACT : CHANGE_FORGET, feedback->model,
                    &request->digest);
    else if (!known && !is_guess && digest_is_zero(&request->giver))
        outbox_note(batch_db(batch), CHANGE_FORGET_UNSEEN, feedback->model, &request->digest);
    if (!is_guess)
        sync_memory_note_forgotten(batch, feedback->model, &request->digest);
    if (!feedback->has_changed_ledger)
        return OUTCOME_UNKNOWN;
    model_edit_remove(batch_edit(batch, feedback->model), known);
    return OUTCOME_FORGOTTEN;
}

/* `evidence` is brought up to date. */
static void add_lesson(Batch *batch, Feedback *feedback, Evidence *evidence)
{
    g_autoptr(Tokens) tokens = score_lesson(evidence, feedback->report.label);
    if (!tokens) {
        batch_add_report(batch, feedback->model, &feedback->report, evidence);
        return;
    }
    g_auto(Evidence) lesson = {.tokens = tokens};
    batch_look_up(batch, feedback->model, &lesson);
    batch_add_report(batch, feedback->model, &feedback->report, &lesson);
    batch_look_up(batch, feedback->model, evidence);
}

/* The refit that ends a label's first training weighs every report anew, so few need a weight now.
 * Spam gets none, because the other label's weights could not answer it and good mail would be
 * flagged meanwhile. For the same reason a sample of the ham does. Inferred reports cannot wait,
 * because trim.c must see how much room their counts take. */
static bool can_wait_for_refit(Batch *batch, const Feedback *feedback, const ModelRow *row)
{
    Label label = feedback->report.label;
    int64_t earlier = row->totals.messages[label];
    if (!feedback->is_bulk || feedback->report.source == SOURCE_INFERRED ||
        row->method != METHOD_MARGIN || earlier - row->drift.reports >= SCORE_MIN_REPORTS ||
        (label == LABEL_HAM && (earlier < FIRST_WEIGHED || earlier % WEIGHED_INTERVAL == 0)))
        return false;
    return is_site_model(feedback->model) ||
           model_edit_row(batch_edit(batch, SITE_MODEL))->totals.messages[label] <
               SCORE_MIN_REPORTS;
}

static void add_report(Batch *batch, Feedback *feedback, Evidence *evidence)
{
    ModelEdit *edit = batch_edit(batch, feedback->model);
    const Totals *totals = &model_edit_row(edit)->totals;
    if (can_wait_for_refit(batch, feedback, model_edit_row(edit))) {
        if (feedback->report.label == LABEL_SPAM && totals->weight[LABEL_SPAM] > 0 &&
            totals->messages[LABEL_SPAM] < FIRST_WEIGHED)
            model_edit_unweigh(edit, LABEL_SPAM); /* those that came before it showed as a bulk */
        g_autoptr(Tokens) shown = lesson_unjudged(feedback->tokens);
        model_edit_add_unweighed(edit, &feedback->report, shown ? shown : feedback->tokens);
        return;
    }
    if (!evidence->own)
        batch_look_up(batch, feedback->model, evidence);
    add_lesson(batch, feedback, evidence);
}

/* A repeat replaces the earlier report too: it has a new time, perhaps better tokens, and is
 * weighed against all that was learned in between. */
static Outcome add(Batch *batch, Feedback *feedback, const Report *known, Evidence *evidence)
{
    Report *report = &feedback->report;
    if (known && !may_replace(report, known, feedback->intent))
        return OUTCOME_UNCHANGED;
    bool is_repeat = known && known->label == report->label;
    if (is_repeat)
        report->source = MIN(report->source, known->source);
    if (known) {
        model_edit_remove(batch_edit(batch, feedback->model), known);
        evidence_clear(evidence);
    }
    add_report(batch, feedback, evidence);
    outbox_note(batch_db(batch), CHANGE_REPORT, feedback->model, &report->digest);
    trim_reports(batch, feedback->model);
    feedback->has_changed_ledger = true;
    if (!known)
        return OUTCOME_LEARNED;
    return is_repeat ? OUTCOME_UNCHANGED : OUTCOME_RELABELLED;
}

/* `evidence` is either empty or what the model knows about the message. */
static Score score_now(Batch *batch, const Feedback *feedback, Evidence *evidence)
{
    if (feedback->is_unscored)
        return (Score){0};
    if (!evidence->own)
        batch_look_up(batch, feedback->model, evidence);
    return score_of(evidence);
}

/* Keeps `evidence` so. */
static void apply(Batch *batch, Feedback *feedback, Evidence *evidence)
{
    int64_t id = model_edit_row(batch_edit(batch, feedback->model))->id;
    Report found;
    const Report *known =
        ledger_find(batch_db(batch), id, &feedback->report.digest, &found) ? &found : NULL;
    feedback->before = score_now(batch, feedback, evidence);
    if (feedback->intent == INTENT_FORGET) {
        feedback->outcome = forget(batch, feedback, known);
        evidence_clear(evidence);
    } else {
        feedback->outcome = add(batch, feedback, known, evidence);
    }
}

void learning_tokenize(Feedback *feedback, Mail *mail)
{
    bool is_gtube;
    feedback->tokens = tokenize(mail, NULL, &is_gtube);
    feedback->report.tokenizer = TOKENIZER_VERSION;
    if (is_gtube)
        feedback->outcome = OUTCOME_IGNORED;
}

/* Checks the model's ration of writes. Taking back a report that exists is always let through. */
static bool admit(Batch *batch, Feedback *feedback)
{
    if (!feedback->is_rationed || batch_admit(batch, feedback->model, &feedback->job.error))
        return true;
    int64_t id = model_edit_row(batch_edit(batch, feedback->model))->id;
    if (feedback->intent == INTENT_FORGET &&
        ledger_find(batch_db(batch), id, &feedback->report.digest, &(Report){0}))
        g_clear_error(&feedback->job.error);
    return !feedback->job.error;
}

static void learn(Batch *batch, void *data)
{
    Feedback *feedback = data;
    feedback->has_changed_ledger = false;
    if (feedback->mail)
        learning_tokenize(feedback, feedback->mail);
    g_clear_pointer(&feedback->mail, mail_free);
    if (feedback->outcome == OUTCOME_IGNORED || !admit(batch, feedback))
        return;
    if (feedback->note.situation != 0)
        sync_memory_note(batch, feedback->model, &feedback->note);
    if (feedback->intent == INTENT_NOTE)
        return;
    if (feedback->facts) {
        facts_learn(batch, feedback);
        return;
    }
    g_auto(Evidence) evidence = {.tokens = feedback->tokens};
    /* The user's model goes first, so that it holds the correction whatever the site's does. */
    apply(batch, feedback, &evidence);
    if (feedback->trains_site &&
        (feedback->has_changed_ledger || feedback->report.source != SOURCE_INFERRED)) {
        Feedback copy = {feedback->intent,
                         SITE_MODEL,
                         feedback->report,
                         .tokens = feedback->tokens,
                         .is_bulk = feedback->is_bulk,
                         .is_unscored = feedback->is_unscored};
        /* The copy outlives a reset of the user's model, so it must not hold their name. */
        report_set_reporter(&copy.report, "");
        copy.report.giver = digest_of_text(feedback->model);
        evidence_clear(&evidence);
        apply(batch, &copy, &evidence);
        feedback->has_changed_ledger |= copy.has_changed_ledger;
        evidence_clear(&evidence);
    }
    feedback->after = score_now(batch, feedback, &evidence);
}

bool learning_has_time_for(Models *models, size_t bytes)
{
    return bytes <= UNREAD_BYTES_MAX && writer_waiting_jobs(models->writer) < SPARE_TIME_JOBS;
}

void learning_submit(Models *models, Lane *lane, Feedback *feedback)
{
    bool is_ignored = feedback->outcome == OUTCOME_IGNORED;
    feedback->job = (Job){learn, feedback, feedback->model, .is_patient = feedback->is_bulk,
                          .is_done = is_ignored};
    if (!feedback->mail)
        feedback->bytes = tokens_size(feedback->tokens);
    models->backlog += feedback->bytes;
    if (!is_ignored)
        writer_submit(models->writer, lane, &feedback->job);
}

bool learning_is_done(Models *models, const Feedback *feedback)
{
    return writer_has_done(models->writer, &feedback->job);
}

size_t learning_backlog(const Models *models)
{
    return models->backlog;
}

bool learning_wait(Models *models, Feedback *feedback, GError **error)
{
    bool is_learned = writer_wait(models->writer, &feedback->job, error);
    models->backlog -= feedback->bytes;
    return is_learned;
}

static void free_feedback(void *feedback)
{
    feedback_clear(feedback);
    g_free(feedback);
}

void learning_submit_and_leave(Models *models, Feedback feedback)
{
    Feedback *kept = g_memdup2(&feedback, sizeof feedback);
    kept->is_rationed = true;
    kept->job = (Job){learn, kept, kept->model, .is_patient = true, .free_data = free_feedback};
    writer_submit_and_leave(models->writer, &kept->job);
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
    Digest key = digest_of_text(reset->model);
    sync_tables_erase(batch_db(batch), &key);
    day_table_erase(batch_db(batch), &key);
    outbox_note(batch_db(batch), CHANGE_RESET, reset->model, NULL);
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
