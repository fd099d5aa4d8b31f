/* One report as a line of an export. docs/storage.md describes the format. */
#pragma once

#include "base/report.h"
#include "base/tokens.h"

#include <jansson.h>
#include <stdbool.h>

json_t *export_line_encode(const char *model, const Report *report, const Tokens *tokens);

/* The caller frees `model` and `tokens`, also after a failure. Fails with EX_DATAERR. */
bool export_line_decode(const char *line, size_t size, char **model, Report *report,
                        Tokens **tokens, GError **error);
