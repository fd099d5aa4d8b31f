/* The database's format. Private to this folder. */
#pragma once

#include "store/db.h"

/* Makes an empty database one of ours, or checks that it is ours and not from a later release.
 * Anything else fails `db` without being written to. Call it outside a transaction. */
void schema_establish(Db *db, const char *path);
