#include "filter/delivery.h"

#include "filter/exempt_mail.h"
#include "filter/scan_log.h"
#include "senders/correspondents.h"

typedef struct Delivery {
    Filter *filter;
    Scan scan;
    Expanded expanded;
    GHashTable *scored; /* models, since several aliases can lead to one */
    Ruling shared;      /* set once a model is scored */
    GString *grounds;   /* of `shared` */
    bool has_exempt_recipient;
    GError *error;
} Delivery;

static void rule_for(Delivery *delivery, const char *model)
{
    if (!g_hash_table_add(delivery->scored, g_strdup(model)))
        return;
    Ruling ruling;
    scan_rule(&delivery->scan, model, &ruling, delivery->error ? NULL : &delivery->error);
    track_record_count_scan(filter_track_record(delivery->filter), STAGE_MILTER, &delivery->scan,
                            model, ruling.verdict);
    metrics_count_verdict(filter_metrics(delivery->filter), ruling.is_personal ? model : SITE_MODEL,
                          ruling.verdict);
    bool is_first = g_hash_table_size(delivery->scored) == 1;
    if (is_first || ruling_is_milder(&ruling, &delivery->shared))
        scan_log_grounds(g_string_truncate(delivery->grounds, 0), &delivery->scan, model);
    delivery->shared = is_first ? ruling : ruling_combine(&delivery->shared, &ruling);
}

static void judge(Delivery *delivery, const char *recipient)
{
    const Policy *policy = delivery->scan.policy;
    if (policy_lists_as_exempt(policy, recipient)) {
        delivery->has_exempt_recipient = true;
        return;
    }
    g_auto(Resolution) resolution =
        resolver_resolve_next(policy_resolver(policy), recipient, &delivery->expanded);
    if (resolution.goes_elsewhere)
        rule_for(delivery, SITE_MODEL);
    for (guint i = 0; i < resolution.mailboxes->len; i++) {
        const Mailbox *mailbox = resolution.mailboxes->pdata[i];
        if (policy_exempts_mailbox(policy, mailbox))
            delivery->has_exempt_recipient = true;
        else
            rule_for(delivery, mailbox->model);
    }
}

bool delivery_is_exempt(Filter *filter, const Envelope *envelope)
{
    g_autoptr(Policy) policy = filter_policy(filter);
    if ((envelope->login && policy_settings(policy)->exempt_authenticated) ||
        policy_exempts_client(policy, envelope->client))
        return true;
    return !envelope->has_more_recipients &&
           policy_exempts_recipients(policy, (const char *const *)envelope->recipients->pdata,
                                     envelope->recipients->len);
}

void delivery_pass(Filter *filter, ExemptKey *key)
{
    g_autoptr(Policy) policy = filter_policy(filter);
    exempt_mail_add(policy_settings(policy)->database, exempt_key_finish(key));
}

void delivery_learn_correspondents(Filter *filter, const Envelope *envelope, Mail *mail)
{
    g_autoptr(Policy) policy = filter_policy(filter);
    g_autofree char *model = resolver_literal_model(policy_resolver(policy), envelope->login, NULL);
    if (model)
        learning_submit_and_leave(filter_models(filter),
                                  correspondents_of_sent(mail, envelope->recipients, model));
}

void delivery_rehearse(Filter *filter)
{
    static const char text[] = "Subject: rehearsal\r\n\r\nrehearsal\r\n";
    g_autoptr(Policy) policy = filter_policy(filter);
    g_autoptr(Mail) mail = mail_new();
    mail_feed(mail, text, sizeof text - 1);
    g_auto(Scan) scan = scan_begin(filter_models(filter), policy, mail, NULL);
    scan_rule(&scan, SITE_MODEL, &(Ruling){0}, NULL);
}

Ruling delivery_rule(Filter *filter, const Envelope *envelope, Mail *mail, GString *grounds,
                     GError **error)
{
    g_autoptr(Policy) policy = filter_policy(filter);
    g_autoptr(GHashTable) scored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Delivery delivery = {filter, .scored = scored, .grounds = grounds,
                         .scan = scan_begin(filter_models(filter), policy, mail, NULL)};
    for (guint i = 0; i < envelope->recipients->len; i++)
        judge(&delivery, envelope->recipients->pdata[i]);
    if (g_hash_table_size(scored) == 0 || envelope->has_more_recipients)
        rule_for(&delivery, SITE_MODEL);
    scan_clear(&delivery.scan);
    expanded_clear(&delivery.expanded);

    /* An action would hit every recipient. */
    if (delivery.has_exempt_recipient || envelope->has_more_recipients)
        delivery.shared.action = ACTION_NONE;
    if (delivery.error)
        g_propagate_error(error, delivery.error);
    return delivery.shared;
}
