#include "model/writing/trim.h"

#include "base/sighting.h"
#include "store/fact_table.h"
#include "store/outbox.h"

enum {
    /* A model may hold this many tokens for each report of its limit, so that huge messages cannot
     * take much more room than ordinary ones. */
    TOKENS_PER_REPORT_MAX = 2000,
};

/* What sync adds to the database for one user stays within INFERRED_BYTES_MAX. The other numbers
 * are what each thing takes in the file, with its indexes and the unused room in its pages. */
enum {
    INFERRED_BYTES_MAX = 5 * 1000 * 1000,
    SYNC_NOTES_BYTES = SIGHTINGS_MAX * 50,
    FACT_BYTES = 90,
    REPORT_BYTES = 160,
    LEDGER_TOKEN_BYTES = 6,
    COUNT_BYTES = 16, /* at the peak, when patches and pages both hold it */
    TOKENS_PER_COUNT = 4,
};

bool trim_has_too_much_inferred(const ModelRow *row)
{
    const LedgerSize *size = &row->size;
    if (size->inferred_tokens == 0)
        return false;
    /* Reports share their counts, so each is charged in proportion to its tokens. */
    double share = (double)size->inferred_tokens / (double)size->tokens;
    int64_t counts = (int64_t)(share * (double)row->totals.vocabulary);
    /* Reports of weight 0 have no counts until a refit, and room is kept for that. */
    counts = MAX(counts, size->inferred_tokens / TOKENS_PER_COUNT);
    int64_t reports = size->inferred[LABEL_HAM] + size->inferred[LABEL_SPAM];
    return SYNC_NOTES_BYTES + row->facts * FACT_BYTES + reports * REPORT_BYTES +
               size->inferred_tokens * LEDGER_TOKEN_BYTES + counts * COUNT_BYTES >
           INFERRED_BYTES_MAX;
}

static bool is_too_large(const ModelRow *row, const char *model, const ModelSettings *settings)
{
    bool is_site = is_site_model(model);
    int64_t max_reports = is_site ? settings->max_site_reports : settings->max_user_reports;
    return totals_reports(&row->totals) > max_reports ||
           row->size.tokens > max_reports * TOKENS_PER_REPORT_MAX ||
           (!is_site && trim_has_too_much_inferred(row));
}

/* Inferred reports go first. The label with more reports gives way, so that the other is never
 * starved. Within a label they go in the order in which they came, whatever their times say: a
 * clock can be wrong, and an import brings old reports. */
static bool find_next_to_drop(Db *db, const ModelRow *row, Report *report)
{
    bool has_inferred = row->size.inferred[LABEL_HAM] + row->size.inferred[LABEL_SPAM] > 0;
    const int64_t *reports = has_inferred ? row->size.inferred : row->totals.messages;
    Label commoner = reports[LABEL_SPAM] >= reports[LABEL_HAM] ? LABEL_SPAM : LABEL_HAM;
    return ledger_find_first(db, row->id, has_inferred, commoner, report);
}

void trim_reports(Batch *batch, const char *model)
{
    ModelEdit *edit = batch_edit(batch, model);
    const ModelRow *row = model_edit_row(edit);
    Report report;
    while (is_too_large(row, model, batch_settings(batch)) &&
           find_next_to_drop(batch_db(batch), row, &report)) {
        model_edit_remove(edit, &report);
        outbox_note(batch_db(batch),
                    report.source == SOURCE_INFERRED ? CHANGE_RETRACT : CHANGE_FORGET, model,
                    &report.digest);
    }
}

void trim_facts(Batch *batch, const char *model, FactKind kind)
{
    ModelEdit *edit = batch_edit(batch, model);
    const ModelRow *row = model_edit_row(edit);
    if (row->facts <= fact_rules[kind].max)
        return;
    g_autoptr(GArray) surplus = fact_table_surplus(batch_db(batch), row->id, kind);
    for (guint i = 0; i < surplus->len; i++) {
        const Digest *key = &g_array_index(surplus, Fact, i).key;
        model_edit_remove_fact(edit, key);
        outbox_note(batch_db(batch), CHANGE_FORGET, model, key);
    }
}
