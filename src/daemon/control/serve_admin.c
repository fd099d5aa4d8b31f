#include "base/error.h"
#include "base/protocol.h"
#include "daemon/control/handlers.h"
#include "daemon/control/peer_log.h"
#include "model/export_line.h"
#include "model/verify.h"
#include "store/ledger.h"

#include <errno.h>
#include <unistd.h>

enum { BACKUP_PIECE = 64 * 1024 };

json_t *serve_reload(Request *request, GError **error)
{
    Filter *filter = request->filter;
    if (!filter_reload(filter, error))
        return NULL;
    g_autoptr(Policy) policy = filter_policy(filter);
    if (policy_settings(policy)->method != policy_settings(request->policy)->method &&
        refit_scheduler_run(filter->scheduler, NULL, REFIT_IF_DUE, error) < 0) {
        g_prefix_error(error, "reloaded, but the refit for the new method has to wait: ");
        return NULL;
    }
    return json_pack("{s:b, s:o}", "reloaded", true, "warnings",
                     reply_lines(policy_warnings(policy)));
}

json_t *serve_refit(Request *request, GError **error)
{
    int count =
        refit_scheduler_run(request->filter->scheduler, request->model, REFIT_ALWAYS, error);
    return count < 0 ? NULL : json_pack("{s:i}", "refitted", count);
}

json_t *serve_verify(Request *request, GError **error)
{
    Filter *filter = request->filter;
    g_auto(Verification) verification = {0};
    if (!verify_models(filter->store, request_flag(request, "repair") ? filter->writer : NULL,
                       &verification, error))
        return NULL;
    return json_pack("{s:b, s:I, s:I, s:I, s:o}", "ok", verification.problems->len == 0, "models",
                     (json_int_t)verification.models, "reports", (json_int_t)verification.reports,
                     "repaired", (json_int_t)verification.repaired, "problems",
                     reply_lines(verification.problems));
}

static bool send_file(Request *request, int fd, off_t size, GError **error)
{
    g_autofree char *piece = g_malloc(BACKUP_PIECE);
    for (off_t sent = 0; sent < size;) {
        ssize_t got = pread(fd, piece, BACKUP_PIECE, sent);
        if (got <= 0)
            return fail(error, EX_IOERR, "reading the copy: %s", g_strerror(errno));
        channel_set_timeout(request->channel, PROTOCOL_TIMEOUT_SECONDS);
        if (!channel_write_bytes(request->channel, piece, (size_t)got, error))
            return false;
        sent += got;
    }
    return true;
}

json_t *serve_backup(Request *request, GError **error)
{
    int fd = store_backup(request->filter->store, error);
    if (fd < 0)
        return NULL;
    off_t size = lseek(fd, 0, SEEK_END);
    g_autofree char *path =
        g_canonicalize_filename(policy_settings(request->policy)->database, NULL);
    g_autofree char *name = g_utf8_make_valid(path, -1);
    bool sent =
        request_send_part(
            request, json_pack("{s:I, s:s}", "size", (json_int_t)size, "database", name), error) &&
        send_file(request, fd, size, error);
    close(fd);
    request->is_broken |= !sent;
    return sent ? json_pack("{s:I}", "bytes", (json_int_t)size) : NULL;
}

/* A transaction for each report, so that a slow client cannot hold back the write-ahead log. The
 * report is looked up again, since it may have been relabelled or forgotten meanwhile. */
static bool export_report(Request *request, const NamedModelRow *model, const Digest *digest,
                          json_int_t *count, GError **error)
{
    Db *db = store_read(request->filter->store, error);
    if (!db)
        return false;
    Report report;
    g_autoptr(Tokens) tokens =
        ledger_find(db, model->row.id, digest, &report) ? ledger_tokens(db, &report) : NULL;
    if (!store_end(request->filter->store, db, error))
        return false;
    *count += tokens != NULL;
    return !tokens ||
           request_send_part(request, export_line_encode(model->name, &report, tokens), error);
}

static bool export_model(Request *request, char *name, json_int_t *count, GError **error)
{
    Db *db = store_read(request->filter->store, error);
    if (!db)
        return false;
    NamedModelRow model = {name, model_row_find(db, name)};
    g_autoptr(GArray) reports = ledger_list(db, model.row.id);
    bool going = store_end(request->filter->store, db, error);
    for (guint i = 0; going && i < reports->len; i++)
        going =
            export_report(request, &model, &g_array_index(reports, Report, i).digest, count, error);
    return going;
}

static bool export_all(Request *request, json_int_t *count, GError **error)
{
    Db *db = store_read(request->filter->store, error);
    if (!db)
        return false;
    g_autoptr(GArray) models = model_row_list(db);
    bool going = store_end(request->filter->store, db, error);
    for (guint i = 0; going && i < models->len; i++)
        going = export_model(request, g_array_index(models, NamedModelRow, i).name, count, error);
    return going;
}

json_t *serve_export(Request *request, GError **error)
{
    json_int_t count = 0;
    json_t *head = json_pack("{s:s, s:i, s:s}", "format", EXPORT_FORMAT, "version", EXPORT_VERSION,
                             "scope", request->model ? "one" : "all");
    if (!request_send_part(request, head, error) ||
        !(request->model ? export_model(request, request->model, &count, error)
                         : export_all(request, &count, error)))
        return NULL;
    return json_pack("{s:I}", "reports", count);
}

typedef struct Erasure {
    const char *model;
    int64_t reports;
} Erasure;

static void erase(Batch *batch, void *data)
{
    Erasure *erasure = data;
    erasure->reports = learning_reset(batch, erasure->model);
}

/* Someone who has left is often an alias of a successor, whose model must not go in their place. */
static bool is_named_outright(const Request *request, GError **error)
{
    const char *user = request_text(request, "user");
    if (!user || g_strcmp0(user, request->model) == 0)
        return true;
    g_autofree char *named = resolver_literal_model(policy_resolver(request->policy), user, NULL);
    return g_strcmp0(named, request->model) == 0 ||
           fail(error, EX_USAGE,
                "%s is an alias of %s, so nothing was erased; give -u %s, or -u '\\%s' for a model "
                "that it had before",
                user, request->model, request->model, user);
}

json_t *serve_reset(Request *request, GError **error)
{
    Filter *filter = request->filter;
    Erasure erasure = {.model = request->model};
    if (!is_named_outright(request, error))
        return NULL;
    if (request_flag(request, "preview"))
        return serve_stats(request, error);
    if (!writer_run(filter->writer, erase, &erasure, error))
        return NULL;
    metrics_forget_model(filter->metrics, request->model);
    if (is_site_model(request->model))
        refit_scheduler_schedule(filter->scheduler, NULL);
    if (erasure.reports > 0)
        log_for_peer(request->peer, request->policy, G_LOG_LEVEL_MESSAGE, "erased the model of %s",
                     model_title(request->model));
    return json_pack("{s:o, s:I}", "user", reply_model_name(request->model), "erased",
                     (json_int_t)erasure.reports);
}
