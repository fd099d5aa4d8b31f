/* Scores one message for any number of models. It writes nothing. One thread at a time. */
#pragma once

#include "filter/ruling.h"
#include "model/models.h"
#include "senders/sender_rules.h"
#include "tokens/tokenizer.h"
#include "users/policy.h"

typedef struct Scan {
    Models *models;
    const Policy *policy;
    Mail *mail;
    Sender *sender; /* NULL until a model needs it */
    Tokens *tokens;
    bool is_gtube;
    Evidence evidence; /* these three are of the model that was looked up last */
    RuleChoice choice;
    GArray *own_facts; /* those that bear on the sender; NULL if the model has none at all */
    GArray *site_facts;
    Score site_score; /* kept for the recipients who have no model */
    bool has_site_score;
} Scan;

/* Tokenizes `mail`, which must last until the last scan_rule. For `spellings`, which may be NULL,
 * see tokenize. */
Scan scan_begin(Models *models, const Policy *policy, Mail *mail, GHashTable *spellings);
void scan_clear(Scan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

/* After a failure the ruling is "unscanned". */
bool scan_rule(Scan *scan, const char *model, Ruling *ruling, GError **error);

/* Ends `mail`, and returns the kind of sender rule that decides on it for `model`: FACT_NONE if
 * none does, or after a failure. It does not tokenize. */
FactKind scan_sender_rule(Models *models, const Policy *policy, Mail *mail, const char *model,
                          bool *is_personal);
