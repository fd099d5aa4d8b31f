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

bool correspondents_look_up(Models *models, const char *model, const Sender *sender,
                            const Policy *policy, Acquaintance *acquaintance, GError **error)
{
    const Addressing *addressing = &sender->addressing;
    *acquaintance = ACQUAINTANCE_NONE;
    if (!addressing->from || sender->authentication == AUTHENTICATION_FAILED)
        return true;
    g_autoptr(GArray) facts = facts_new();
    add_fact(facts, FACT_NONE, ADDRESS, addressing->from);
    for (guint i = 0; i < addressing->references->len; i++)
        add_fact(facts, FACT_NONE, MESSAGE_ID, addressing->references->pdata[i]);
    if (!facts_look_up(models, model, facts, error))
        return false;
    FactKind author = g_array_index(facts, Fact, 0).kind;
    Acquaintance found = author == FACT_CORRESPONDENT ? ACQUAINTANCE_WRITTEN_TO : ACQUAINTANCE_NONE;
    for (guint i = 1; i < facts->len; i++)
        if (g_array_index(facts, Fact, i).kind == FACT_SENT_ID)
            found = ACQUAINTANCE_REPLY;
    if (found != ACQUAINTANCE_NONE && author != FACT_OWN_ADDRESS &&
        !leads_to(policy, addressing->from, model))
        *acquaintance = found;
    return true;
}
