/* A model's counts in the database: pages that split the range of hashes evenly, and one more of
 * recent counts that override them. A report rewrites only that one, until it has grown enough to
 * be folded into the others. The caller frees every Page that it gets. */
#pragma once

#include "store/model_row.h"
#include "store/page.h"

enum { PAGE_BITS_MAX = 20 };

/* Indexed, and never NULL: empty after a failure. */
Page *pages_read_recent(Db *db, const ModelRow *row);

/* Reads `count` indexed pages from number `first` on. None is NULL: they are empty after a failure.
 */
void pages_read(Db *db, const ModelRow *row, size_t first, size_t count, Page **pages);

/* Overwrites the tallies of the tokens from `token` on that lie in its page or the `count` - 1
 * after it. It copies no page, and so costs far less than reading them. Returns the next token. */
size_t pages_search(Db *db, const ModelRow *row, size_t count, const Tokens *tokens, size_t token,
                    Tally *tallies);

/* Every count that is not zero, recent ones included. */
Page *pages_read_all(Db *db, const ModelRow *row);

/* Overrides some counts, or replaces all. Save `row` afterwards. */
void pages_update(Db *db, ModelRow *row, const Page *changed);
void pages_replace(Db *db, ModelRow *row, const Page *all);

void pages_delete(Db *db, const ModelRow *row);
