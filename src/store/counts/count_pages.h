/* A model's counts in the database: pages that split the range of hashes evenly, and patches that
 * override them. A commit adds one patch with the counts that it changed. Once the patches have
 * grown, they are folded into the pages. The caller frees every CountArray that it gets. */
#pragma once

#include "store/counts/count_array.h"
#include "store/model_row.h"

enum { PAGE_BITS_MAX = 20 };

/* All the patches, merged into one array. Never NULL: the array is empty after a failure. */
CountArray *count_pages_read_patches(Db *db, const ModelRow *row);

/* `count` pages from number `first` on, as one array. Never NULL either. */
CountArray *count_pages_read(Db *db, const ModelRow *row, size_t first, size_t count);

/* Overwrites the tally of each of the `count` ascending hashes that the pages hold. It reads only
 * the pages that they fall in, and unpacks none. */
void count_pages_search(Db *db, const ModelRow *row, const uint32_t *hashes, size_t count,
                        Tally *tallies);

/* Every count that is not zero, with the patches applied. */
CountArray *count_pages_read_all(Db *db, const ModelRow *row);

/* count_pages_update overrides some counts, and count_pages_replace replaces them all. Both change
 * `row`, which the caller must then save. */
void count_pages_update(Db *db, ModelRow *row, const CountArray *changed);
void count_pages_replace(Db *db, ModelRow *row, const CountArray *all);

void count_pages_delete(Db *db, const ModelRow *row);
