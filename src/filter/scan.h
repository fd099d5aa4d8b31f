/* Scores one message for any number of models. It writes nothing. One thread at a time. */
#pragma once

#include "filter/ruling.h"
#include "model/models.h"
#include "senders/sender.h"
#include "tokens/tokenizer.h"
#include "users/policy.h"

typedef struct Scan {
    Models *models;
    const Policy *policy;
    Mail *mail;
    Sender *sender; /* NULL until a model needs it */
    Tokens *tokens;
    bool is_gtube;
    Evidence evidence; /* of the model that was looked up last */
    Score site_score;  /* kept for the recipients who have no model */
    bool has_site_score;
} Scan;

/* Tokenizes `mail`, which must last until the last scan_rule. For `spellings`, which may be NULL,
 * see tokenize. */
Scan scan_begin(Models *models, const Policy *policy, Mail *mail, GHashTable *spellings);
void scan_clear(Scan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

/* After a failure the ruling is "unscanned". */
bool scan_rule(Scan *scan, const char *model, Ruling *ruling, GError **error);
