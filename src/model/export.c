#include "model/export.h"

#include "base/channel.h"
#include "base/error.h"
#include "base/protocol.h"
#include "model/model_parts.h"
#include "store/ledger.h"
#include "users/address.h"

#include <string.h>

static json_t *encode(const char *model, const Report *report, const Tokens *tokens)
{
    g_autofree char *digest = g_base64_encode(report->digest.bytes, sizeof(Digest));
    g_autofree char *packed =
        g_base64_encode((const guchar *)tokens->hashes, tokens_packed_size(tokens));
    return json_pack("{s:s?, s:s, s:s, s:I, s:i, s:s}", "user", is_site_model(model) ? NULL : model,
                     "digest", digest, "label", label_names[report->label], "reported",
                     (json_int_t)report->reported, "tokenizer", report->tokenizer, "tokens",
                     packed);
}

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
    return !tokens || export->write(export->context, encode(model, &report, tokens), error);
}

static bool export_model(Export *export, const char *model, GError **error)
{
    Db *db = store_read(export->store, error);
    if (!db)
        return false;
    int64_t id = model_row_find(db, model).id;
    g_autoptr(GArray) reports = ledger_list(db, id);
    bool going = store_end(export->store, db, error);
    for (guint i = 0; going && i < reports->len; i++)
        going = export_report(export, model, id, &g_array_index(reports, Report, i).digest, error);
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

/* GLib's decoder passes over anything, so the text must be what encoding the result gives. */
static guchar *decode_base64(const char *text, size_t *size)
{
    g_autofree guchar *bytes = g_base64_decode(text, size);
    g_autofree char *again = g_base64_encode(bytes, *size);
    return g_str_equal(text, again) ? g_steal_pointer(&bytes) : NULL;
}

static bool decode_model(const json_t *user, char **model, GError **error)
{
    const char *name = json_string_value(user);
    g_auto(Address) address = {0};
    if (!json_is_null(user) && !(name && address_parse(name, &address) && *address.local))
        return fail(error, EX_DATAERR,
                    "\"user\" must be a login, an address, or null for the site");
    *model = g_strdup(name ? name : SITE_MODEL);
    return true;
}

bool export_decode(const char *line, size_t size, char **model, Report *report, Tokens **tokens,
                   GError **error)
{
    json_error_t cause;
    g_autoptr(json_t) record = json_loadb(line, size, JSON_REJECT_DUPLICATES, &cause);
    json_t *user;
    const char *digest_text;
    const char *label;
    const char *tokens_text;
    json_int_t reported;
    if (!record ||
        json_unpack_ex(record, &cause, 0, "{s:o, s:s, s:s, s:I, s:i, s:s}", "user", &user, "digest",
                       &digest_text, "label", &label, "reported", &reported, "tokenizer",
                       &report->tokenizer, "tokens", &tokens_text) != 0)
        return fail(error, EX_DATAERR, "not a report: %s", cause.text);
    if (!g_strv_contains(label_names, label))
        return fail(error, EX_DATAERR, "\"label\" must be \"spam\" or \"ham\"");
    if (reported < 0)
        return fail(error, EX_DATAERR, "\"reported\" must not be negative");
    report->label = g_str_equal(label, label_names[LABEL_SPAM]) ? LABEL_SPAM : LABEL_HAM;
    report->reported = reported;

    g_autofree guchar *digest = decode_base64(digest_text, &size);
    if (!digest || size != sizeof(Digest))
        return fail(error, EX_DATAERR, "\"digest\" must be 16 bytes in base64");
    memcpy(&report->digest, digest, size);
    g_autofree guchar *packed = decode_base64(tokens_text, &size);
    if (!packed || !(*tokens = tokens_unpack(packed, size)))
        return fail(error, EX_DATAERR, "\"tokens\" is damaged");
    return decode_model(user, model, error);
}
