#include "senders/authentication.h"

#include "mime/kept_mail.h"
#include "senders/field_syntax.h"
#include "users/address.h"

static const char *const methods[] = {"dmarc", "dkim", "spf"};
enum { ALL_METHODS = (1 << G_N_ELEMENTS(methods)) - 1 };

typedef struct Results {
    const char *domain; /* of the From address */
    bool has_dmarc_failure;
    bool has_other_failure;
    bool has_pass; /* for that domain */
    /* These have a bit for each of `methods`. */
    unsigned reported;
    unsigned closed; /* a pass in the present field does not count */
} Results;

static char *folded_domain(Span text)
{
    text = span_trim(text);
    if (text.size >= 2 && text.bytes[0] == '"')
        text = span_first(span_skip(text, 1), text.size - 2);
    g_autofree char *copy = g_utf8_make_valid(text.bytes, (gssize)text.size);
    const char *at = strrchr(copy, '@');
    return address_fold_domain(at ? at + 1 : copy);
}

/* Whether `checked` is the From address's domain, or a parent of it. */
static bool covers(Span checked, const char *domain)
{
    g_autofree char *folded = folded_domain(checked);
    if (!folded || !strchr(folded, '.') || !g_str_has_suffix(domain, folded))
        return false;
    size_t prefix = strlen(domain) - strlen(folded);
    return prefix == 0 || domain[prefix - 1] == '.';
}

static Span next_word(Span *rest, const char *separators)
{
    *rest = span_trim_start(*rest);
    return span_trim(field_cut(rest, separators, NULL));
}

/* Takes one result, such as "dkim=pass header.d=example.org". */
static void take_result(Results *results, Span text, bool is_listed)
{
    static const char *const checked[] = {"header.from", "header.d", "header.i", "smtp.mailfrom",
                                          NULL};
    Span versioned_method = next_word(&text, "=");
    Span method = span_trim(span_cut(&versioned_method, '/'));
    Span result = next_word(&text, " \t\r\n");
    unsigned bit = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        bit |= (unsigned)span_is(method, methods[i]) << i;
    results->reported |= span_is(method, "none") ? ALL_METHODS : bit;
    if (!bit)
        return;
    bool trusts_pass = is_listed && !(results->closed & bit);
    if (span_is(result, "fail") || span_is(result, "softfail"))
        *(span_is(method, "dmarc") ? &results->has_dmarc_failure : &results->has_other_failure) =
            true;
    while (trusts_pass && span_is(result, "pass") && text.size > 0) {
        Span property = next_word(&text, "=");
        Span value = next_word(&text, " \t\r\n");
        results->has_pass |= span_is_any(property, checked) && covers(value, results->domain);
    }
}

static void take_field(Results *results, Span value, const Policy *policy)
{
    g_autofree char *clean = field_without_comments(value);
    Span rest = span_of(clean);
    Span versioned_id = field_cut(&rest, ";", NULL);
    /* OpenDKIM and OpenDMARC can append "/" and the queue id. They need not remove fields that
     * arrive with such a name, so only its failures count. */
    Span name = next_word(&versioned_id, " \t\r\n");
    bool has_suffix = span_index(name, '/') < name.size;
    g_autofree char *id = folded_domain(span_cut(&name, '/'));
    bool is_listed = false;
    for (char **listed = policy_settings(policy)->authserv_ids; *listed; listed++) {
        g_autofree char *folded = folded_domain(span_of(*listed));
        is_listed |= g_strcmp0(id, folded) == 0;
    }
    /* A sender gains nothing by forging a failure, so this host's own name will do for that. */
    if (!id || !(is_listed || resolver_is_local(policy_resolver(policy), id)))
        return;
    while (rest.size > 0)
        take_result(results, field_cut(&rest, ";", NULL), is_listed && !has_suffix);
    /* Checkers add their fields at the top, so one that the sender wrote comes after theirs, and
     * must not be able to improve on them. */
    results->closed = results->has_other_failure ? ALL_METHODS : results->reported;
}

Authentication authentication_of(Mail *mail, const char *from, const Policy *policy)
{
    Results results = {.domain = from ? strrchr(from, '@') + 1 : ""};
    for (Span fields = mail_finish(mail).authentication_results; fields.size > 0;)
        take_field(&results, span_cut(&fields, '\0'), policy);
    /* Forwarding breaks SPF and mailing lists break DKIM, so one pass makes up for those. */
    if (results.has_dmarc_failure || (results.has_other_failure && !results.has_pass))
        return AUTHENTICATION_FAILED;
    return results.has_pass ? AUTHENTICATION_PASSED : AUTHENTICATION_UNKNOWN;
}
