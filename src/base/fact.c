#include "base/fact.h"

const FactRules fact_rules[FACT_KINDS] = {
    [FACT_CORRESPONDENT] = {"correspondent", 3000},
    [FACT_OWN_ADDRESS] = {"own-address", 100},
    [FACT_SENT_ID] = {"sent-id", 2000},
    [FACT_ALLOW] = {"allow", 10000},
    [FACT_BLOCK] = {"block", 10000},
};

void fact_clear(Fact *fact)
{
    g_clear_pointer(&fact->text, g_free);
}

GArray *facts_new(void)
{
    GArray *facts = g_array_new(FALSE, TRUE, sizeof(Fact));
    g_array_set_clear_func(facts, (GDestroyNotify)fact_clear);
    return facts;
}

Digest fact_rule_key(const char *text)
{
    g_autofree char *keyed = g_strconcat("rule:", text, NULL);
    return digest_of_text(keyed);
}

bool fact_is_valid(const Fact *fact)
{
    if (fact_is_rule(fact)) {
        Digest key = fact_rule_key(fact->text ? fact->text : "");
        if (!fact->text || !digest_equal(&key, &fact->key))
            return false;
    }
    return fact->kind > FACT_NONE && fact->kind < FACT_KINDS && fact->time >= 0 &&
           (!fact->text ||
            (strlen(fact->text) <= FACT_TEXT_MAX && g_utf8_validate(fact->text, -1, NULL)));
}
