/* A fact is something that a model holds besides its reports, such as an address that its user
 * writes to. Facts have no part in the counts. Like reports, they are exported, shared in a cluster
 * and erased by a reset. */
#pragma once

#include "base/report.h"

#include <glib.h>

/* These numbers are stored. */
typedef enum FactKind {
    FACT_NONE,
    FACT_CORRESPONDENT, /* an address that the user has written to */
    FACT_OWN_ADDRESS,   /* an address that the user has written from */
    FACT_SENT_ID,       /* the Message-ID of a message that the user has sent */
    FACT_ALLOW,         /* a sender rule: its text is an address or "@domain" */
    FACT_BLOCK,
    FACT_KINDS,
} FactKind;

typedef struct FactRules {
    const char *name; /* in an export */
    int64_t max;      /* in one model; past it the first is dropped, or a new rule refused */
} FactRules;

extern const FactRules fact_rules[FACT_KINDS];

enum { FACT_TEXT_MAX = 1024 }; /* bytes */

typedef struct Fact {
    Digest key; /* a model has one fact for each key, and no report with that digest */
    FactKind kind;
    int64_t time; /* microseconds since 1970 */
    char *text;   /* UTF-8, or NULL where the key says all */
} Fact;

void fact_clear(Fact *fact);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fact, fact_clear)

/* An empty array of Fact, which owns their texts. */
GArray *facts_new(void);

static inline bool fact_is_rule(const Fact *fact)
{
    return fact->kind == FACT_ALLOW || fact->kind == FACT_BLOCK;
}

/* An allow and a block on the same sender have the same key, so the later replaces the earlier. */
Digest fact_rule_key(const char *text);

/* Whether a fact that comes from outside keeps to the rules above. */
bool fact_is_valid(const Fact *fact);
