/* One report or fact as a line of an export. docs/storage.md describes the format. */
#pragma once

#include "model/learning.h"

#include <jansson.h>

json_t *export_line_of_report(const char *model, const Report *report, const Tokens *tokens);
json_t *export_line_of_fact(const char *model, const Fact *fact);

/* Reads a line of either kind, and of any version, as feedback to import. The caller clears
 * `feedback`, also after a failure. Fails with EX_DATAERR. */
bool export_line_read(const char *line, size_t size, Feedback *feedback, GError **error);
