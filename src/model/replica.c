#include "model/replica.h"

#include "base/error.h"
#include "model/model_parts.h"
#include "store/day_table.h"
#include "store/erasure_table.h"
#include "store/fact_table.h"
#include "store/sync_tables.h"

#include <string.h>

static void enrol(Batch *batch, void *data G_GNUC_UNUSED)
{
    Membership host = membership_read(batch_db(batch));
    host.is_enrolled = true;
    membership_save(batch_db(batch), &host);
}

bool replica_enrol(Models *models, GError **error)
{
    Replica replica = {.models = models};
    return replica_read(&replica, error) &&
           (replica.host.is_enrolled || writer_run(models->writer, enrol, NULL, error));
}

void replica_set_bell(Models *models, int bell)
{
    writer_set_bell(models->writer, bell);
}

int64_t replica_backlog(Models *models, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return -1;
    int64_t size = outbox_size(db);
    return store_end(models->store, db, error) ? size : -1;
}

bool replica_read(Replica *replica, GError **error)
{
    Db *db = store_read(replica->models->store, error);
    if (!db)
        return false;
    replica->session = db_session(db);
    replica->host = membership_read(db);
    replica->last_number = outbox_last_number(db);
    return store_end(replica->models->store, db, error);
}

GArray *replica_read_outbox(Replica *replica, size_t max_count, size_t max_bytes, GError **error)
{
    Db *db = store_read(replica->models->store, error);
    if (!db)
        return NULL;
    g_autoptr(GArray) changes = outbox_read(db, max_count, max_bytes);
    return store_end(replica->models->store, db, error) ? g_steal_pointer(&changes) : NULL;
}

GArray *replica_read_erasures(Replica *replica, int64_t horizon, const Change *last,
                              size_t max_count, GError **error)
{
    Db *db = store_read(replica->models->store, error);
    if (!db)
        return NULL;
    g_autoptr(GArray) changes = erasure_table_read(db, horizon, last, max_count);
    return store_end(replica->models->store, db, error) ? g_steal_pointer(&changes) : NULL;
}

/* One write transaction for the cluster. Each `run` uses only some of the last four fields. */
typedef struct Step Step;
struct Step {
    void (*run)(Batch *batch, const Step *step);
    Replica *replica;
    const Membership *next;
    const GArray *changes;
    const Answer *answers;
    GPtrArray *erased;
    int64_t offers_after;
};

static void run_step(Batch *batch, void *data)
{
    const Step *step = data;
    Db *db = batch_db(batch);
    if (db_session(db) != step->replica->session ||
        membership_read(db).position != step->replica->host.position) {
        db_abort(db,
                 g_error_new(HAMSIFT_ERROR, EX_TEMPFAIL, "the database was mended or replaced"));
        return;
    }
    step->run(batch, step);
    if (membership_moves(&step->replica->host, step->next))
        erasure_table_expire(db, INT64_MAX);
    else if (step->next->horizon > step->replica->host.horizon)
        erasure_table_expire(db, step->next->horizon);
    membership_save(db, step->next);
}

static bool take_step(Step step, GError **error)
{
    if (!writer_run(step.replica->models->writer, run_step, &step, error))
        return false;
    step.replica->host = *step.next;
    return true;
}

static void queue_ledger(Batch *batch, const Step *step)
{
    outbox_note_ledger(batch_db(batch), step->offers_after);
}

bool replica_queue_ledger(Replica *replica, const Membership *next, int64_t offers_after,
                          GError **error)
{
    return take_step((Step){queue_ledger, replica, next, .offers_after = offers_after}, error);
}

static bool is_same(Db *db, const Report *known, const Report *report, const Tokens *tokens)
{
    if (known->label != report->label || known->reported != report->reported ||
        known->tokenizer != report->tokenizer || known->source != report->source ||
        !g_str_equal(known->reporter, report->reporter) ||
        !digest_equal(&known->giver, &report->giver))
        return false;
    g_autoptr(Tokens) kept = ledger_tokens(db, known);
    return kept->count == tokens->count &&
           memcmp(kept->hashes, tokens->hashes, tokens_packed_size(tokens)) == 0;
}

/* Makes the model hold exactly the change's report or fact, or nothing with its digest. */
static void adopt_change(Batch *batch, Replica *replica, const Change *change)
{
    ModelEdit *edit = batch_edit(batch, change->model);
    if (change->fact.kind != FACT_NONE) {
        model_edit_put_fact(edit, &change->fact);
        return;
    }
    const Tokens *tokens = change->tokens;
    if (!tokens)
        model_edit_remove_fact(edit, &change->report.digest);
    Report report = change->report;
    Report known;
    bool is_known = ledger_find(batch_db(batch), model_edit_row(edit)->id, &report.digest, &known);
    if (is_known ? tokens && is_same(batch_db(batch), &known, &report, tokens) : !tokens)
        return;
    if (is_known)
        model_edit_remove(edit, &known);
    if (tokens) {
        g_auto(Evidence) evidence = {.tokens = tokens};
        batch_look_up(batch, change->model, &evidence);
        batch_add_report(batch, change->model, &report, &evidence);
    }
    unsettled_note(replica->unsettled, change->model, REFIT_IF_DUE);
}

static void acknowledge(Batch *batch, const Step *step)
{
    for (guint i = 0; i < step->changes->len; i++) {
        const Change *change = &g_array_index(step->changes, Change, i);
        const Answer *answer = &step->answers[i];
        /* PostgreSQL might lose the erasure before this host has fetched it. */
        if (answer->erased >= 0)
            erasure_table_note(batch_db(batch), change, step->next->head, answer->erased);
        if (outbox_remove(batch_db(batch), change) && answer->is_absent && change->model &&
            change->kind != CHANGE_RESET)
            adopt_change(batch, step->replica,
                         &(Change){.model = change->model, .report = change->report});
    }
}

bool replica_acknowledge(Replica *replica, const Membership *next, const GArray *changes,
                         const Answer *answers, GError **error)
{
    return take_step((Step){acknowledge, replica, next, changes, .answers = answers}, error);
}

typedef struct ResetModel {
    Db *db;
    const Digest *key;
} ResetModel;

static bool awaits_publication(void *context, const Report *report)
{
    const ResetModel *model = context;
    return outbox_covers(model->db, model->key, &report->digest);
}

/* Reports and facts that are still in the outbox stay, since the cluster will put them after the
 * reset. */
static void adopt_reset(Batch *batch, const Step *step, const Change *change)
{
    /* This host applied its own reset when it made it, and its reports since then are later. */
    if (change->origin == step->replica->session)
        return;
    char *model = model_row_find_name(batch_db(batch), &change->model_key);
    if (!model)
        return;
    Db *db = batch_db(batch);
    ModelEdit *edit = batch_edit(batch, model);
    model_edit_rebuild(edit, awaits_publication, &(ResetModel){db, &change->model_key});
    g_autoptr(GArray) facts = fact_table_list(db, model_edit_row(edit)->id);
    for (guint i = 0; i < facts->len; i++) {
        const Digest *key = &g_array_index(facts, Fact, i).key;
        if (!outbox_covers(db, &change->model_key, key))
            model_edit_remove_fact(edit, key);
    }
    unsettled_note_reset(step->replica->unsettled, model);
    g_ptr_array_add(step->erased, model);
}

static void adopt_forget(Batch *batch, const Step *step, const Change *change)
{
    g_autofree char *model = model_row_find_name(batch_db(batch), &change->model_key);
    if (model)
        adopt_change(batch, step->replica, &(Change){.model = model, .report = change->report});
}

/* Also brings the tables that are not shared into line: a reset empties them the first time that it
 * is seen, and sync must not learn again what a person made a model forget on any host. */
static void remember_erasure(Db *db, const Change *change)
{
    if (change->kind == CHANGE_RESET &&
        erasure_table_time(db, &change->model_key, &change->report.digest) <
            change->report.reported) {
        sync_tables_erase(db, &change->model_key);
        day_table_erase(db, &change->model_key);
    }
    erasure_table_note(db, change, change->number, change->report.reported);
    Digest site = digest_of_text(SITE_MODEL);
    if (change->kind == CHANGE_FORGET && change->report.source != SOURCE_INFERRED &&
        !digest_equal(&change->model_key, &site))
        sync_forgotten_save(db, &change->model_key, &change->report.digest);
}

static void adopt(Batch *batch, const Step *step)
{
    Db *db = batch_db(batch);
    for (guint i = 0; i < step->changes->len; i++) {
        const Change *change = &g_array_index(step->changes, Change, i);
        if (change->kind != CHANGE_REPORT) {
            remember_erasure(db, change);
            if (change->number <= step->next->checked)
                continue;
        }
        if (change->kind == CHANGE_RESET)
            adopt_reset(batch, step, change);
        else if (outbox_covers(db, &change->model_key, &change->report.digest))
            continue;
        else if (change->kind == CHANGE_FORGET)
            adopt_forget(batch, step, change);
        else
            adopt_change(batch, step->replica, change);
    }
}

bool replica_adopt(Replica *replica, const Membership *next, const GArray *changes,
                   GPtrArray *erased, GError **error)
{
    return take_step((Step){adopt, replica, next, changes, .erased = erased}, error);
}
