#include "base/error.h"
#include "base/header.h"
#include "base/protocol.h"
#include "base/textfile.h"
#include "cli/client.h"
#include "cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    PATIENCE_SECONDS = 8, /* Dovecot gives a filter 10 */
};

static void put(const char *start, const char *end)
{
    (void)fwrite(start, 1, (size_t)(end - start), stdout);
}

static const char *next_line(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    return newline ? newline + 1 : end;
}

static bool is_blank(const char *line, const char *end)
{
    return line == end || *line == '\n' || (line[0] == '\r' && line[1] == '\n');
}

/* The colon that ends a field's name, or NULL if the line starts no field. */
static const char *find_colon(const char *line)
{
    const char *at = line;
    while (g_ascii_isgraph(*at) && *at != ':')
        at++;
    at += at > line ? strspn(at, " \t") : 0;
    return at > line && *at == ':' ? at : NULL;
}

/* An mbox's "From " line, which a second delivery quotes. */
static bool is_envelope_line(const char *line, const char *end)
{
    return g_str_has_prefix(line + (*line == '>'), "From ") && !find_colon(line) &&
           next_line(line, end)[-1] == '\n';
}

/* Copies fields, less ours from `first_own` on, up to the first line that is none. With
 * `past_junk`, up to the blank line, since some mail readers look that far. Returns where it
 * stopped. */
static const char *put_fields(const char *line, const char *end, int first_own, bool past_junk,
                              bool *is_line_open)
{
    for (bool is_ours = false; !is_blank(line, end);) {
        const char *colon = find_colon(line);
        if (*line != ' ' && *line != '\t') {
            if (!colon && !past_junk)
                break;
            is_ours = colon && header_index(line, (size_t)(colon - line)) >= first_own;
        }
        const char *next = next_line(line, end);
        if (!is_ours) {
            put(line, next);
            *is_line_open = next[-1] != '\n';
        }
        line = next;
    }
    return line;
}

static void put_tagged(const GString *message, const json_t *reply)
{
    const json_t *headers = json_object_get(reply, "headers");
    int first_own = header_first_own(flag_of(reply, "trial"));
    const char *start = message->str;
    const char *end = start + message->len;
    if (strncmp(start, UTF8_BOM, strlen(UTF8_BOM)) == 0)
        start += strlen(UTF8_BOM);
    while (is_envelope_line(start, end))
        start = next_line(start, end);
    put(message->str, start);
    const char *first_end = next_line(start, end);
    const char *newline = first_end - start > 1 && first_end[-2] == '\r' ? "\r\n" : "\n";

    bool is_line_open = false;
    const char *rest =
        find_colon(start) ? put_fields(start, end, first_own, false, &is_line_open) : start;
    for (size_t i = 0; i < json_array_size(headers); i++, is_line_open = false)
        printf("%s%s%s", is_line_open ? newline : "", json_string_value(json_array_get(headers, i)),
               newline);
    /* Text without any header must stay the body. */
    if (rest == start && !is_blank(rest, end) && json_array_size(headers) > 0)
        (void)fputs(newline, stdout);
    else
        rest = put_fields(rest, end, first_own, true, &is_line_open);
    put(rest, end);
}

/* Writes what has been read of the message, and then the rest of the input. */
static void put_unchanged(const char *start, size_t size, const GError *cause)
{
    complain("the message passes unchanged: %s", cause->message);
    put(start, start + size);
    g_autofree char *piece = g_malloc(READ_SIZE);
    for (size_t got; (got = fread(piece, 1, READ_SIZE, stdin)) > 0;)
        put(piece, piece + got);
}

static void check_input(GError **error)
{
    if (ferror(stdin))
        fail(error, EX_TEMPFAIL, "reading the message: %s", g_strerror(errno));
}

void filter_survive_misuse(GError **error)
{
    if (isatty(STDIN_FILENO))
        return;
    put_unchanged("", 0, *error);
    g_clear_error(error);
    check_input(error);
}

int run_filter(const Invocation *invocation, GError **error)
{
    g_autoptr(GString) message = g_string_new("");
    g_autofree char *piece = g_malloc(READ_SIZE);
    size_t got;
    while (message->len <= PROTOCOL_MESSAGE_MAX && (got = fread(piece, 1, READ_SIZE, stdin)) > 0)
        g_string_append_len(message, piece, (gssize)got);

    Call call = {client_request(invocation, "check"), message->str, message->len,
                 .seconds = PATIENCE_SECONDS};
    json_object_set_new(call.request, "headers", json_true());
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) reply = client_call(invocation, call, &cause);
    if (reply)
        put_tagged(message, reply);
    else
        put_unchanged(message->str, message->len, cause);
    check_input(error);
    return EX_OK;
}
