/* Reads one setting's value. Private to this folder. */
#pragma once

#include "config/keys.h"

#include <glib.h>
#include <libconfig.h>

/* Checks `setting` against `key`, and stores it in `field` in place of the default. The error says
 * what is wrong, but not where. */
bool value_read(const Key *key, const config_setting_t *setting, void *field, GError **error);
