#include "base/error.h"
#include "base/protocol.h"
#include "base/textfile.h"
#include "cli/feed.h"
#include "cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void on_exported(void *count, json_t *line)
{
    say_json(line);
    progress_show(++*(size_t *)count, "reports");
}

int run_export(const Invocation *invocation, GError **error)
{
    size_t count = 0;
    Call call = {client_request(invocation, "export"), .on_part = on_exported, .context = &count};
    g_autoptr(json_t) last = client_call(invocation, call, error);
    if (last)
        say_json(last);
    return EX_OK;
}

typedef struct Import {
    const Invocation *invocation;
    const char *path;
    Feed *feed;
    size_t line_number;
    bool is_inside;   /* between an export's first line and its last */
    bool has_begun;   /* some export has */
    json_int_t sent;  /* since the first line */
    json_int_t added; /* these two count replies */
    json_int_t unchanged;
} Import;

static void on_imported(void *context, const char *name G_GNUC_UNUSED, json_t *line)
{
    Import *import = context;
    ++*(g_str_equal(text_of(line, "result"), "unchanged") ? &import->unchanged : &import->added);
}

static bool take_first_line(Import *import, const json_t *head, GError **error)
{
    if (!g_str_equal(text_of(head, "format"), EXPORT_FORMAT))
        return fail(error, EX_DATAERR, "this is not the start of what `hamsift export` writes");
    if (integer_of(head, "version") < 1 || integer_of(head, "version") > EXPORT_VERSION)
        return fail(error, EX_DATAERR,
                    "\"version\" is not one that this release reads, which are 1 to %d",
                    EXPORT_VERSION);
    if ((import->invocation->user || import->invocation->site) &&
        !g_str_equal(text_of(head, "scope"), "one"))
        return fail(error, EX_USAGE,
                    "this export holds every model, so give neither -u nor --site");
    import->is_inside = import->has_begun = true;
    import->sent = 0;
    return true;
}

/* Returns false to stop: with `error` set, unless it was the feed that ended. */
static bool take_line(Import *import, char *line, GError **error)
{
    if (g_str_has_prefix(line, UTF8_BOM))
        line += strlen(UTF8_BOM);
    if (!*g_strstrip(line))
        return true;
    /* A report is the daemon's to parse. */
    bool is_report = import->is_inside && strstr(line, "\"digest\"");
    g_autoptr(json_t) object = is_report ? NULL : json_loads(line, 0, NULL);
    if (!import->is_inside)
        return take_first_line(import, object, error);
    if (json_object_get(object, "reports")) {
        import->is_inside = false;
        return integer_of(object, "reports") == import->sent ||
               fail(error, EX_DATAERR, "the export should have %lld reports, but has %lld",
                    integer_of(object, "reports"), import->sent);
    }
    g_autofree char *name = g_strdup_printf("%s:%zu", import->path, import->line_number);
    import->sent++;
    return feed_send(import->feed, name, line, strlen(line));
}

static bool is_cut_off(const char *last_line)
{
    g_autoptr(json_t) object = json_loads(last_line, 0, NULL);
    return !object;
}

static void take_file(Import *import, FILE *file, GError **error)
{
    g_autofree char *line = g_malloc(PROTOCOL_EXPORT_LINE_MAX);
    bool going = true;
    while (going && fgets(line, PROTOCOL_EXPORT_LINE_MAX, file)) {
        import->line_number++;
        if (import->is_inside && feof(file) && is_cut_off(line))
            break;
        going = strlen(line) < PROTOCOL_EXPORT_LINE_MAX - 1
                    ? take_line(import, line, error)
                    : fail(error, EX_DATAERR, "longer than the limit of %d bytes",
                           PROTOCOL_EXPORT_LINE_MAX);
    }
    if (!going)
        g_prefix_error(error, "%s:%zu: ", import->path, import->line_number);
    else if (ferror(file))
        fail(error, EX_IOERR, "%s: %s", import->path, g_strerror(errno));
    else if (import->is_inside)
        fail(error, EX_DATAERR,
             "%s is cut short at line %zu. What came before the cut is kept, and the rest is "
             "missing. To finish, import the whole export: no report counts twice",
             import->path, import->line_number);
    else if (!import->has_begun)
        fail(error, EX_DATAERR, "%s is empty", import->path);
}

int run_import(const Invocation *invocation, GError **error)
{
    Import import = {invocation, .path = invocation->arguments[0] ? invocation->arguments[0] : "-"};
    FILE *file = g_str_equal(import.path, "-") ? stdin : fopen(import.path, "re");
    if (!file) {
        fail(error, EX_NOINPUT, "%s: %s", import.path, g_strerror(errno));
        return EX_NOINPUT;
    }
    import.feed = feed_new(invocation, client_request(invocation, "import"), on_imported, &import);
    feed_score_only(import.feed, 0);
    g_autoptr(GError) bad_file = NULL;
    take_file(&import, file, &bad_file);
    (void)fclose(file);
    int exit_code = feed_finish(import.feed, true, error);
    if (bad_file && !*error)
        *error = g_steal_pointer(&bad_file);
    if (*error && import.added + import.unchanged == 0)
        return exit_code;
    g_autoptr(json_t) result =
        json_pack("{s:I, s:I}", "imported", import.added, "unchanged", import.unchanged);
    if (invocation->json)
        say_json(result);
    else
        say("imported %lld report%s; %lld already there", import.added, plural(import.added),
            import.unchanged);
    return exit_code;
}
