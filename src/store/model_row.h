/* All that the database holds on a model, besides its ledger and its counts. */
#pragma once

#include "base/counts.h"
#include "base/model_name.h"
#include "store/db.h"

typedef struct LedgerSize {
    int64_t tokens; /* in all its reports together */
    int64_t inferred_tokens;
    int64_t inferred[LABEL_COUNT]; /* reports */
} LedgerSize;

typedef struct ModelRow {
    int64_t id; /* 0 for a model that does not exist; never reused */
    int method; /* the one that its counts were made with */
    Totals totals;
    double shift; /* from its last refit; see bayes/calibration.h */
    LedgerSize size;
    int64_t facts;
    Drift drift;
    int64_t changes;      /* reports ever added or removed */
    int64_t site_changes; /* the site's `changes` when this model was made or last refitted */
    int64_t last_report;  /* microseconds since 1970 */
    int64_t revision;     /* raised by every save */
    int64_t generation;   /* raised when its pages are rewritten */
    unsigned page_bits;   /* it has 1 << page_bits pages */
} ModelRow;

typedef struct NamedModelRow {
    char *name;
    ModelRow row;
} NamedModelRow;

/* All zero if there is no such model. */
ModelRow model_row_find(Db *db, const char *name);

/* The name whose digest_of_text is `key`, for the caller to free; NULL if no model has it. */
char *model_row_find_name(Db *db, const Digest *key);

/* Every model as a NamedModelRow, by name, so the site's comes first. */
GArray *model_row_list(Db *db);

/* Raises `revision`, and gives a new model its `id`. */
void model_row_save(Db *db, const char *name, ModelRow *row);

/* Deletes the model with its ledger, counts and facts. */
void model_row_delete(Db *db, const ModelRow *row);
