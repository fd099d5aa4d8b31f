/* Writes out whole models. */
#pragma once

#include "model/models.h"

#include <jansson.h>

/* Takes `line`. Returning false, with `error` set, ends the export. */
typedef bool ExportWrite(void *context, json_t *line, GError **error);

/* Passes the first line and then each report and fact to `write`: those of `model`, or if that is
 * NULL of all models. Returns the export's last line, or NULL. */
json_t *export_ledgers(Models *models, const char *model, ExportWrite *write, void *context,
                       GError **error);
