/* The forgets and resets that this host has seen in a cluster. It keeps them as long as the cluster
 * does, so that it can make them again if PostgreSQL loses them. A row holds hashes, and no name.
 */
#pragma once

#include "store/outbox.h"

/* Notes a forget or a reset with the number and the time that the cluster gave it. A reset takes
 * the place of its model's earlier forgets. */
void erasure_table_note(Db *db, const Change *erasure, int64_t number, int64_t time);

/* The time of the last forget of this message or reset of its model, or 0. */
int64_t erasure_table_time(Db *db, const Digest *model_key, const Digest *digest);

/* Up to `max_count` changes of the kinds CHANGE_OLD_FORGET and CHANGE_OLD_RESET, with numbers above
 * `horizon`. They follow `last`, which is NULL or the last change of the call before. */
GArray *erasure_table_read(Db *db, int64_t horizon, const Change *last, size_t max_count);

/* Deletes the erasures with numbers up to `horizon`. */
void erasure_table_expire(Db *db, int64_t horizon);
