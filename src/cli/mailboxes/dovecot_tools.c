#include "cli/mailboxes/dovecot_tools.h"

#include "cli/child.h"

static bool collect(const char *const *arguments, GString *output, GError **error)
{
    Child *child = child_start(arguments, error);
    for (Span line; child && child_read_until(child, "\n", &line);)
        g_string_append_printf(output, "%s\n", line.bytes);
    return child && child_finish(child, error);
}

char *tool_output(const char *const *arguments, GError **error)
{
    GString *output = g_string_new("");
    bool has_failed = !collect(arguments, output, error);
    return g_string_free(output, has_failed);
}

char *tool_partial_output(const char *const *arguments)
{
    GString *output = g_string_new("");
    collect(arguments, output, NULL);
    return g_string_free(output, FALSE);
}

char *tool_hamsift_path(void)
{
    char *path = g_file_read_link("/proc/self/exe", NULL);
    return path ? path : g_strdup(BINDIR "/hamsift");
}
