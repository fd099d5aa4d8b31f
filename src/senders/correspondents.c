#include "senders/correspondents.h"

#include "model/facts.h"
#include "users/address.h"

/* The text that a key is made from starts with one of these. */
#define ADDRESS "address:"
#define MESSAGE_ID "id:"

static void add_fact(GArray *facts, FactKind kind, const char *prefix, const char *value)
{
    g_autofree char *text = g_strconcat(prefix, value, NULL);
    Fact fact = {digest_of_text(text), kind, .time = g_get_real_time()};
    g_array_append_val(facts, fact);
}

Feedback correspondents_of_sent(Mail *mail, const GPtrArray *recipients, const char *model)
{
    Feedback feedback = {INTENT_REPORT, g_strdup(model), .tokens = tokens_new(0),
                         .facts = facts_new()};
    g_auto(Addressing) addressing = addressing_of(mail, !recipients);
    if (addressing.is_automatic || is_site_model(model))
        return feedback;
    if (addressing.from)
        add_fact(feedback.facts, FACT_OWN_ADDRESS, ADDRESS, addressing.from);
    if (addressing.message_id)
        add_fact(feedback.facts, FACT_SENT_ID, MESSAGE_ID, addressing.message_id);
    if (!recipients)
        recipients = addressing.recipients;
    for (guint i = 0; i < MIN(recipients->len, ADDRESSING_RECIPIENTS_MAX); i++) {
        g_autofree char *address = address_normalise(recipients->pdata[i]);
        if (address)
            add_fact(feedback.facts, FACT_CORRESPONDENT, ADDRESS, address);
    }
    return feedback;
}

/* Spam often claims to come from the address that it is sent to. */
static bool leads_to(const Policy *policy, const char *address, const char *model)
{
    g_auto(Resolution) resolution = resolver_resolve(policy_resolver(policy), address, NULL);
    for (guint i = 0; i < resolution.mailboxes->len; i++)
        if (g_str_equal(((const Mailbox *)resolution.mailboxes->pdata[i])->model, model))
            return true;
    return false;
}

void correspondents_add_keys(GArray *facts, const Sender *sender)
{
    const Addressing *addressing = &sender->addressing;
    if (!addressing->from || sender->authentication == AUTHENTICATION_FAILED)
        return;
    add_fact(facts, FACT_NONE, ADDRESS, addressing->from);
    for (guint i = 0; i < addressing->references->len; i++)
        add_fact(facts, FACT_NONE, MESSAGE_ID, addressing->references->pdata[i]);
}

Acquaintance correspondents_acquaintance(const GArray *facts, const Sender *sender,
                                         const Policy *policy, const char *model)
{
    bool has[FACT_KINDS] = {false};
    for (guint i = 0; i < facts->len; i++)
        has[g_array_index(facts, Fact, i).kind] = true;
    if (!(has[FACT_SENT_ID] || has[FACT_CORRESPONDENT]) || has[FACT_OWN_ADDRESS] ||
        !sender->addressing.from || leads_to(policy, sender->addressing.from, model))
        return ACQUAINTANCE_NONE;
    return has[FACT_SENT_ID] ? ACQUAINTANCE_REPLY : ACQUAINTANCE_WRITTEN_TO;
}

bool correspondents_look_up(Models *models, const char *model, const Sender *sender,
                            const Policy *policy, Acquaintance *acquaintance, GError **error)
{
    g_autoptr(GArray) facts = facts_new();
    correspondents_add_keys(facts, sender);
    if (!facts_look_up(models, model, facts, error))
        return false;
    *acquaintance = correspondents_acquaintance(facts, sender, policy, model);
    return true;
}
