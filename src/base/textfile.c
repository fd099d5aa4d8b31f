#include "base/textfile.h"

#include "base/error.h"

#include <string.h>

char **textfile_read_lines(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, &cause)) {
        fail(error, EX_NOINPUT, "%s", cause->message);
        return NULL;
    }
    if (strlen(text) != size) {
        fail(error, EX_DATAERR,
             "%s holds NUL bytes: it is binary or UTF-16, and must be UTF-8 text", path);
        return NULL;
    }
    GPtrArray *lines = g_ptr_array_new();
    const char *line = g_str_has_prefix(text, UTF8_BOM) ? text + strlen(UTF8_BOM) : text;
    while (*line) {
        size_t length = strcspn(line, "\r\n");
        g_ptr_array_add(lines, g_strndup(line, length));
        line += length;
        line += *line == '\r';
        line += *line == '\n';
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}
