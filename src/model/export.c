#include "model/export.h"

#include "base/protocol.h"
#include "model/export_line.h"
#include "model/model_parts.h"
#include "store/fact_table.h"
#include "store/ledger.h"

typedef struct Export {
    Store *store;
    ExportWrite *write;
    void *context;
    json_int_t count;
} Export;

/* A transaction for each report, so that a slow client cannot hold back the write-ahead log. The
 * report is looked up again, since it may have been relabelled or forgotten meanwhile. */
static bool export_report(Export *export, const char *model, int64_t id, const Digest *digest,
                          GError **error)
{
    Db *db = store_read(export->store, error);
    if (!db)
        return false;
    Report report;
    g_autoptr(Tokens) tokens =
        ledger_find(db, id, digest, &report) ? ledger_tokens(db, &report) : NULL;
    if (!store_end(export->store, db, error))
        return false;
    export->count += tokens != NULL;
    return !tokens ||
           export->write(export->context, export_line_of_report(model, &report, tokens), error);
}

/* A full model drops the reports that came first, so an import must bring them in the same order.
 */
static int by_arrival(const void *left, const void *right)
{
    int64_t a = ((const Report *)left)->id;
    int64_t b = ((const Report *)right)->id;
    return (a > b) - (a < b);
}

static bool export_model(Export *export, const char *model, GError **error)
{
    Db *db = store_read(export->store, error);
    if (!db)
        return false;
    int64_t id = model_row_find(db, model).id;
    g_autoptr(GArray) reports = ledger_list(db, id);
    g_autoptr(GArray) facts = fact_table_list(db, id);
    bool going = store_end(export->store, db, error);
    g_array_sort(reports, by_arrival);
    for (guint i = 0; going && i < reports->len; i++)
        going = export_report(export, model, id, &g_array_index(reports, Report, i).digest, error);
    for (guint i = 0; going && i < facts->len; i++, export->count++)
        going = export->write(export->context,
                              export_line_of_fact(model, &g_array_index(facts, Fact, i)), error);
    return going;
}

static bool export_all(Export *export, GError **error)
{
    Db *db = store_read(export->store, error);
    if (!db)
        return false;
    g_autoptr(GArray) rows = model_row_list(db);
    bool going = store_end(export->store, db, error);
    for (guint i = 0; going && i < rows->len; i++)
        going = export_model(export, g_array_index(rows, NamedModelRow, i).name, error);
    return going;
}

json_t *export_ledgers(Models *models, const char *model, ExportWrite *write, void *context,
                       GError **error)
{
    Export export = {models->store, write, .context = context};
    json_t *head = json_pack("{s:s, s:i, s:s}", "format", EXPORT_FORMAT, "version", EXPORT_VERSION,
                             "scope", model ? "one" : "all");
    if (!write(context, head, error) ||
        !(model ? export_model(&export, model, error) : export_all(&export, error)))
        return NULL;
    return json_pack("{s:I}", "reports", export.count);
}
