#include "model/facts.h"

#include "base/error.h"
#include "model/model_parts.h"
#include "model/writing/trim.h"
#include "store/fact_table.h"
#include "store/outbox.h"

/* Noting a fact again keeps it from being dropped. That is not worth a write for every message. */
#define RENEWAL_INTERVAL (7 * G_TIME_SPAN_DAY)

bool facts_look_up(Models *models, const char *model, GArray *facts, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return false;
    int64_t id = model_row_find(db, model).id;
    for (guint i = 0; i < facts->len; i++) {
        Fact *fact = &g_array_index(facts, Fact, i);
        Fact found = fact_table_find(db, id, &fact->key);
        if (found.kind != FACT_NONE)
            *fact = found;
    }
    return store_end(models->store, db, error);
}

GArray *facts_list(Models *models, const char *model, GError **error)
{
    Db *db = store_read(models->store, error);
    if (!db)
        return NULL;
    g_autoptr(GArray) facts = fact_table_list(db, model_row_find(db, model).id);
    return store_end(models->store, db, error) ? g_steal_pointer(&facts) : NULL;
}

static bool has_room(Batch *batch, const char *model, const Fact *rule, GError **error)
{
    const ModelRow *row = model_edit_row(batch_edit(batch, model));
    const FactRules *rules = &fact_rules[rule->kind];
    if (row->facts < rules->max)
        return true;
    g_auto(Fact) known = fact_table_find(batch_db(batch), row->id, &rule->key);
    return known.kind == rule->kind ||
           fact_table_count(batch_db(batch), row->id, rule->kind) < rules->max ||
           fail(error, EX_DATAERR,
                "%s has reached the limit of %" G_GINT64_FORMAT " %s rules; take some away with "
                "`hamsift %s --remove`",
                model_title(model), rules->max, rules->name, rules->name);
}

static bool replaces(const Fact *fact, const Fact *known, Intent intent)
{
    if (known->kind == FACT_NONE)
        return true;
    if (fact->kind == known->kind && !fact_is_rule(fact))
        return fact->time - known->time > RENEWAL_INTERVAL;
    /* Writing to oneself does not make a correspondent. */
    if (fact->kind == FACT_OWN_ADDRESS || known->kind == FACT_OWN_ADDRESS)
        return fact->kind == FACT_OWN_ADDRESS;
    return intent != INTENT_IMPORT || fact->time >= known->time;
}

static Outcome forget(Batch *batch, const char *model, const Fact *fact)
{
    bool was_there = model_edit_remove_fact(batch_edit(batch, model), &fact->key);
    outbox_note(batch_db(batch), was_there ? CHANGE_FORGET : CHANGE_FORGET_UNSEEN, model,
                &fact->key);
    return was_there ? OUTCOME_FORGOTTEN : OUTCOME_UNKNOWN;
}

static Outcome note(Batch *batch, const char *model, const Fact *fact, Intent intent)
{
    ModelEdit *edit = batch_edit(batch, model);
    g_auto(Fact) known = fact_table_find(batch_db(batch), model_edit_row(edit)->id, &fact->key);
    if (!replaces(fact, &known, intent))
        return OUTCOME_UNCHANGED;
    model_edit_put_fact(edit, fact);
    outbox_note(batch_db(batch), CHANGE_REPORT, model, &fact->key);
    if (!fact_is_rule(fact))
        trim_facts(batch, model, fact->kind);
    if (known.kind == FACT_NONE)
        return OUTCOME_LEARNED;
    return known.kind == fact->kind ? OUTCOME_UNCHANGED : OUTCOME_RELABELLED;
}

void facts_learn(Batch *batch, Feedback *feedback)
{
    bool forgets = feedback->intent == INTENT_FORGET;
    Outcome nothing = forgets ? OUTCOME_UNKNOWN : OUTCOME_UNCHANGED;
    feedback->outcome = nothing;
    if (!forgets && feedback_changes_rule(feedback) &&
        !has_room(batch, feedback->model, &g_array_index(feedback->facts, Fact, 0),
                  &feedback->job.error))
        return;
    for (guint i = 0; i < feedback->facts->len; i++) {
        const Fact *fact = &g_array_index(feedback->facts, Fact, i);
        Outcome outcome = forgets ? forget(batch, feedback->model, fact)
                                  : note(batch, feedback->model, fact, feedback->intent);
        if (outcome != nothing)
            feedback->outcome = outcome;
    }
}
