#include "senders/sender_rules.h"

#include "users/address.h"

const char *const doubt_names[] = {NULL, "unclear-from", "failed", "own-domain"};

/* A rule that could never match, such as "*.example.org", would fail its user in silence. */
static bool is_pattern(const Address *address)
{
    return address->domain && !strpbrk(address->local, "*<>(),;:@ ") &&
           g_regex_match_simple("^([\\w\\pM-]+\\.)*[\\w\\pM-]+$|^\\[[\\w:.]+\\]$", address->domain,
                                0, 0);
}

char *sender_rules_pattern(const char *text)
{
    /* Other filters write a domain as "*@example.org", and people paste "Jo <jo@example.org>". */
    g_autofree char *pasted = addressing_one_address(text);
    const char *bare = pasted ? pasted : text;
    g_auto(Address) address = {0};
    if (address_parse(bare + g_str_has_prefix(bare, "*@"), &address) && is_pattern(&address)) {
        g_autofree char *pattern = address_join(address.local, address.domain);
        if (strlen(pattern) <= FACT_TEXT_MAX)
            return g_steal_pointer(&pattern);
    }
    return NULL;
}

static const char *domain_pattern(const char *address)
{
    return strrchr(address, '@');
}

bool sender_rules_is_own_domain(const Policy *policy, const char *model, const char *pattern)
{
    const char *domain = domain_pattern(pattern);
    return g_str_has_suffix(model, domain) || resolver_hosts(policy_resolver(policy), domain + 1);
}

void sender_rules_add_keys(GArray *facts, const Sender *sender)
{
    const GPtrArray *authors = sender->addressing.authors;
    for (guint i = 0; i < authors->len; i++) {
        Fact keys[] = {{.key = fact_rule_key(authors->pdata[i])},
                       {.key = fact_rule_key(domain_pattern(authors->pdata[i]))}};
        g_array_append_vals(facts, keys, G_N_ELEMENTS(keys));
    }
}

static Doubt doubt_about(const Sender *sender, const Policy *policy, const char *model)
{
    if (!sender->addressing.from)
        return DOUBT_UNCLEAR_FROM;
    if (sender->authentication == AUTHENTICATION_FAILED)
        return DOUBT_FAILED;
    return sender->authentication != AUTHENTICATION_PASSED &&
                   sender_rules_is_own_domain(policy, model, sender->addressing.from)
               ? DOUBT_OWN_DOMAIN
               : DOUBT_NONE;
}

/* The keys were added in the order in which the rules apply. */
RuleChoice sender_rules_choose(const Sender *sender, const GArray *own, const GArray *site,
                               const Policy *policy, const char *model)
{
    const GArray *const owners[] = {own, site};
    Doubt doubt = DOUBT_NONE;
    for (size_t owner = 0; owner < G_N_ELEMENTS(owners); owner++) {
        for (guint i = 0; owners[owner] && i < owners[owner]->len; i++) {
            const Fact *fact = &g_array_index(owners[owner], Fact, i);
            if (fact->kind == FACT_ALLOW)
                doubt = doubt_about(sender, policy, model);
            if (fact->kind == FACT_BLOCK || (fact->kind == FACT_ALLOW && doubt == DOUBT_NONE))
                return (RuleChoice){fact, .is_personal = owner == 0, doubt};
        }
    }
    return (RuleChoice){.doubt = doubt};
}
