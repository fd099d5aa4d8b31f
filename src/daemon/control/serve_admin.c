#include "base/error.h"
#include "daemon/control/handlers.h"
#include "daemon/control/peer_log.h"
#include "model/export.h"
#include "model/model_info.h"
#include "model/refits/refit_scheduler.h"
#include "model/verify.h"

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
        refit_now(filter_models(filter), NULL, REFIT_IF_DUE, error) < 0) {
        g_prefix_error(error, "reloaded, but the refit for the new method has to wait: ");
        return NULL;
    }
    return json_pack("{s:b, s:o}", "reloaded", true, "warnings",
                     reply_lines(policy_warnings(policy)));
}

json_t *serve_refit(Request *request, GError **error)
{
    int count = refit_now(filter_models(request->filter), request->model, REFIT_ALWAYS, error);
    return count < 0 ? NULL : json_pack("{s:i}", "refitted", count);
}

json_t *serve_verify(Request *request, GError **error)
{
    g_auto(Verification) verification = {0};
    if (!verify_models(filter_models(request->filter), request_flag(request, "repair"),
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
        if (!channel_write_bytes(request->channel, piece, (size_t)got, error))
            return false;
        sent += got;
    }
    return true;
}

json_t *serve_backup(Request *request, GError **error)
{
    int fd = models_backup(filter_models(request->filter), error);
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

static bool send_line(void *request, json_t *line, GError **error)
{
    return request_send_part(request, line, error);
}

/* No address may lead to a model any more: it was imported under an odd name, or the settings have
 * changed since. An admin can still give the name that `hamsift users` shows. */
static bool prefer_stranded_model(Request *request, GError **error)
{
    const char *user = request_text(request, "user");
    if (!user || !uid_is_admin(request->peer->uid))
        return true;
    user += *user == '\\';
    g_autofree char *usual = resolver_literal_model(policy_resolver(request->policy), user, NULL);
    g_auto(ModelInfo) info = {0};
    if (!usual || g_str_equal(usual, user))
        return true;
    if (!model_info_read(filter_models(request->filter), user, &info, error))
        return false;
    if (info.exists) {
        g_free(request->model);
        request->model = g_strdup(user);
    }
    return true;
}

json_t *serve_export(Request *request, GError **error)
{
    if (!prefer_stranded_model(request, error))
        return NULL;
    return export_ledgers(filter_models(request->filter), request->model, send_line, request,
                          error);
}

/* Someone who has left is often an alias of a successor, whose model must not go in their place. */
static bool is_named_outright(const Request *request, GError **error)
{
    const char *user = request_text(request, "user");
    if (!user || g_strcmp0(user + (*user == '\\'), request->model) == 0)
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
    if (!prefer_stranded_model(request, error) || !is_named_outright(request, error))
        return NULL;
    if (request_flag(request, "preview"))
        return serve_stats(request, error);
    track_record_forget(filter_track_record(filter), request->model);
    int64_t erased;
    if (!learning_reset(filter_models(filter), request->model, &erased, error))
        return NULL;
    metrics_forget_model(filter_metrics(filter), request->model);
    if (erased > 0)
        log_for_peer(request->peer, request->policy, G_LOG_LEVEL_MESSAGE, "erased the model of %s",
                     model_title(request->model));
    return json_pack("{s:o, s:I}", "user", reply_model_name(request->model), "erased",
                     (json_int_t)erased);
}
