#include "filter/delivery.h"

#include "filter/scan.h"

typedef struct Recipient {
    char *address;
    Resolution resolution; /* no mailboxes if it is exempt */
    char *spam_address;    /* set if it can and should be readdressed */
} Recipient;

typedef struct Delivery {
    Metrics *metrics;
    Scan scan;
    GHashTable *rulings; /* by model, since aliases lead to the same ones */
    Ruling shared;
    bool has_shared;
    GError *error;
} Delivery;

void decision_clear(Decision *decision)
{
    g_clear_pointer(&decision->removed, g_ptr_array_unref);
    g_clear_pointer(&decision->added, g_ptr_array_unref);
}

static void recipient_clear(void *data)
{
    Recipient *recipient = data;
    resolution_clear(&recipient->resolution);
    g_free(recipient->spam_address);
}

static void share(Delivery *delivery, const Ruling *ruling)
{
    delivery->shared = delivery->has_shared ? ruling_combine(&delivery->shared, ruling) : *ruling;
    delivery->has_shared = true;
}

static Verdict rule_for(Delivery *delivery, const char *model)
{
    Ruling *ruling = g_hash_table_lookup(delivery->rulings, model);
    if (!ruling) {
        ruling = g_new(Ruling, 1);
        scan_rule(&delivery->scan, model, ruling, delivery->error ? NULL : &delivery->error);
        metrics_count_verdict(delivery->metrics, ruling->is_personal ? model : SITE_MODEL,
                              ruling->verdict);
        g_hash_table_insert(delivery->rulings, (char *)model, ruling);
        share(delivery, ruling);
    }
    return ruling->verdict;
}

static void share_exemption(Delivery *delivery)
{
    Ruling unscanned = ruling_unscanned(&policy_settings(delivery->scan.policy)->rules);
    share(delivery, &unscanned);
}

static void judge(Delivery *delivery, Recipient *recipient)
{
    const Policy *policy = delivery->scan.policy;
    if (policy_exempts_recipient(policy, recipient->address)) {
        share_exemption(delivery);
        return;
    }
    recipient->resolution = resolver_resolve(policy_resolver(policy), recipient->address, NULL);
    const GPtrArray *mailboxes = recipient->resolution.mailboxes;
    if (mailboxes->len == 0 || recipient->resolution.goes_elsewhere)
        rule_for(delivery, SITE_MODEL);
    for (guint i = 0; i < mailboxes->len; i++) {
        const Mailbox *mailbox = mailboxes->pdata[i];
        if (policy_exempts_mailbox(policy, mailbox))
            share_exemption(delivery);
        else if (rule_for(delivery, mailbox->model) == VERDICT_SPAM && mailboxes->len == 1 &&
                 policy_settings(policy)->readdress)
            recipient->spam_address =
                resolver_spam_address(policy_resolver(policy), &recipient->resolution);
    }
}

static const char *model_at(const Recipient *recipient, guint index)
{
    return ((Mailbox *)recipient->resolution.mailboxes->pdata[index])->model;
}

/* The models that get a copy under an address that stays as it is. */
static GHashTable *find_staying(const Resolver *resolver, GArray *recipients)
{
    GHashTable *staying = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < recipients->len; i++) {
        Recipient *recipient = &g_array_index(recipients, Recipient, i);
        if (!recipient->resolution.mailboxes)
            recipient->resolution = resolver_resolve(resolver, recipient->address, NULL);
        for (guint m = 0; !recipient->spam_address && m < recipient->resolution.mailboxes->len; m++)
            g_hash_table_add(staying, (char *)model_at(recipient, m));
    }
    return staying;
}

/* Each mailbox ends up with one spam address. One that also gets a copy some other way is left
 * alone, because the MTA could no longer merge the two. */
static void readdress(const Resolver *resolver, GArray *recipients, Decision *decision)
{
    g_autoptr(GHashTable) staying = find_staying(resolver, recipients);
    g_autoptr(GHashTable) moved = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < recipients->len; i++) {
        Recipient *recipient = &g_array_index(recipients, Recipient, i);
        if (!recipient->spam_address || g_hash_table_contains(staying, model_at(recipient, 0)))
            continue;
        g_ptr_array_add(decision->removed, recipient->address);
        if (g_hash_table_add(moved, (char *)model_at(recipient, 0)))
            g_ptr_array_add(decision->added, g_steal_pointer(&recipient->spam_address));
    }
}

static bool is_exempt(const Policy *policy, const Envelope *envelope)
{
    if ((envelope->is_authenticated && policy_settings(policy)->exempt_authenticated) ||
        policy_exempts_client(policy, envelope->client))
        return true;
    for (guint i = 0; i < envelope->recipients->len; i++)
        if (!policy_exempts_recipient(policy, envelope->recipients->pdata[i]))
            return false;
    return envelope->recipients->len > 0 && !envelope->has_more_recipients;
}

Decision delivery_decide(Filter *filter, const Envelope *envelope, Mail *mail, GError **error)
{
    g_autoptr(Policy) policy = filter_policy(filter);
    if (is_exempt(policy, envelope))
        return (Decision){.is_exempt = true};
    g_autoptr(GArray) recipients = g_array_new(FALSE, TRUE, sizeof(Recipient));
    g_array_set_clear_func(recipients, recipient_clear);
    g_array_set_size(recipients, envelope->recipients->len);
    g_autoptr(GHashTable) rulings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Delivery delivery = {filter_metrics(filter), .rulings = rulings,
                         .scan = scan_begin(filter_models(filter), policy, mail, NULL)};
    for (guint i = 0; i < recipients->len; i++) {
        Recipient *recipient = &g_array_index(recipients, Recipient, i);
        recipient->address = envelope->recipients->pdata[i];
        judge(&delivery, recipient);
    }
    if (recipients->len == 0 || envelope->has_more_recipients)
        rule_for(&delivery, SITE_MODEL);
    scan_clear(&delivery.scan);

    Decision decision = {false, delivery.shared, g_ptr_array_new(),
                         g_ptr_array_new_with_free_func(g_free)};
    if (envelope->has_more_recipients)
        decision.ruling.action = ACTION_NONE;
    else if (policy_settings(policy)->readdress && decision.ruling.action == ACTION_NONE)
        readdress(policy_resolver(policy), recipients, &decision);
    if (delivery.error)
        g_propagate_error(error, delivery.error);
    return decision;
}
