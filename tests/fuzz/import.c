/* A line of an export is refused, or else is written back as the same report; and importing any
 * lines leaves the counts equal to the ledger. */
#include "conversation.h"
#include "model/export_line.h"

#include <string.h>

/* The line as an export would write it, or NULL if it is refused. */
static char *rewrite(const char *line, size_t size)
{
    g_auto(Feedback) feedback = {0};
    g_autoptr(GError) error = NULL;
    if (!export_line_read(line, size, &feedback, &error)) {
        g_assert(error);
        return NULL;
    }
    g_autoptr(json_t) record =
        feedback.facts
            ? export_line_of_fact(feedback.model, &g_array_index(feedback.facts, Fact, 0))
            : export_line_of_report(feedback.model, &feedback.report, feedback.tokens);
    g_assert(record);
    return json_dumps(record, JSON_COMPACT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) requests = g_string_new("");
    for (size_t at = 0, length; at < size; at += length + 1) {
        const char *line = (const char *)data + at;
        const char *end = memchr(line, '\n', size - at);
        length = end ? (size_t)(end - line) : size - at;
        g_autofree char *once = rewrite(line, length);
        if (!once)
            continue;
        g_autofree char *twice = rewrite(once, strlen(once));
        g_assert_cmpstr(once, ==, twice);
        g_string_append_printf(
            requests, "{\"version\":1,\"command\":\"import\",\"bulk\":true,\"size\":%zu}\n",
            length);
        g_string_append_len(requests, line, (gssize)length);
    }
    if (requests->len == 0)
        return 0;
    g_string_append(requests, "{\"version\":1,\"command\":\"settle\"}\n");
    g_autoptr(GString) replies = converse(geteuid(), requests->str, requests->len);
    g_assert(!strstr(replies->str, "{\"error\":"));
    g_autoptr(GPtrArray) models = verify_and_erase();
    g_assert(models->len > 0);
    return 0;
}
