/* The database's format. Private to this folder. */
#pragma once

#include "store/db.h"

/* Brings an empty database, or one of an earlier release, to the current format. A foreign one, or
 * one of a later release, fails `db` without being written to. Call it outside a transaction. */
void schema_establish(Db *db, const char *path);
