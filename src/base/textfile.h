/* Text files that people edit: the configuration, aliases and indexes. */
#pragma once

#include <glib.h>

#define UTF8_BOM "\xef\xbb\xbf"

/* The file's lines, without line ends (LF, CRLF or CR) or a byte order mark. Free them with
 * g_strfreev. Fails with EX_NOINPUT, or with EX_DATAERR if the file holds NUL bytes. */
char **textfile_read_lines(const char *path, GError **error);
