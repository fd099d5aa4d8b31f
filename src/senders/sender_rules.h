/* `hamsift allow` and `hamsift block`: rules on a message's From address, which decide whatever its
 * score. Each is a fact of a user's model or of the site's. Any thread. */
#pragma once

#include "base/fact.h"
#include "senders/sender.h"

/* The spelling in which a rule keeps what someone typed: an address or "@domain". The caller frees
 * it. NULL if the text is neither. */
char *sender_rules_pattern(const char *text);

/* Whether `pattern`, or an address, is in a domain that the user of `model` gets mail in. Spam
 * often claims to come from there, so an allow needs a pass. */
bool sender_rules_is_own_domain(const Policy *policy, const char *model, const char *pattern);

/* Adds to `facts` the key of each rule that could match `sender`, for facts_look_up. */
void sender_rules_add_keys(GArray *facts, const Sender *sender);

/* Why an allow does not apply to a message. */
typedef enum Doubt {
    DOUBT_NONE,
    DOUBT_UNCLEAR_FROM,
    DOUBT_FAILED,
    DOUBT_OWN_DOMAIN,
    DOUBT_COUNT,
} Doubt;

extern const char *const doubt_names[DOUBT_COUNT];

/* It points into the arrays of facts. */
typedef struct RuleChoice {
    const Fact *rule; /* the one that decides, or NULL */
    bool is_personal;
    Doubt doubt; /* if an allow matched first, and was passed over */
} RuleChoice;

/* `own` and `site` are what facts_look_up found for the user of `model` and for the site, or NULL.
 */
RuleChoice sender_rules_choose(const Sender *sender, const GArray *own, const GArray *site,
                               const Policy *policy, const char *model);
