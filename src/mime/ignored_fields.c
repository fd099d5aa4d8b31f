#include "mime/ignored_fields.h"

#include "base/span.h"

/* clang-format off */
static const char *const standard_starts[] = {
    /* delivery */
    "return-path", "delivered-to", "envelope-to", "original-recipient", "apparently-to", "bcc",
    /* mail stores */
    "status", "content-length", "lines", "old-",
    /* verdicts */
    "authentication-results", "arc-authentication-results", "received-spf", "spam", "dkim-filter",
    "dmarc-filter",
    /* dates */
    "date", "expir", "reply-by",
    NULL,
};

/* These follow "x-". */
static const char *const extension_starts[] = {
    /* delivery */
    "original-to", "envelope-", "delivered-to", "apparently-to", "rcpt-to", "resolved-to", "sieve",
    "fetchmail", "getmail", "from_",
    /* mail stores and clients */
    "status", "keywords", "uid", "imap", "mozilla-", "account-key", "evolution", "label", "kmail-",
    "gmail-labels", "gm-thrid", "gm-labels", "tuid", "offlineimap", "gnus-", "vm-", "claws-",
    "sylpheed-", "folder", "pop", "seen", "flags",
    /* filters */
    "hamsift", "bogosity", "crm114", "razor", "pyzor", "dcc", "amavis", "clam", "mimedefang",
    "greylist", "quarantine", "barracuda", "proofpoint", "ironport", "forefront", "ms-exchange-",
    "mimecast", "sophos", "pmx", "perlmx", "cmae", "cnfs", "brightmail", "tm-as", "klms", "kse-",
    "sa-", "assp", "ctch", "rbl", "dnsbl", "text-classification", "vade", "policyd",
    "mox-", "haraka", "ymailisg", "mailchannels", "recommended-action", "vr-", "feas-", "fortimail",
    "eset", "bitdefender", "kaspersky", "canit", "clx-", "icl-", "apple-action", "apple-moveto",
    "purgate", "cloudmark", "authority-analysis", "mailcleaner", "declude", "imunify", "fireeye",
    NULL,
};

/* These stand anywhere after "x-". */
static const char *const extension_words[] = {
    "spam", "virus", "scan", "bayes", "junk", "phish", "filter", "score", "verdict", "date", "time",
    "reputation", "blacklist", "blocklist", "whitelist", "allowlist", "malware", "suspect",
    NULL,
};
/* clang-format on */

bool field_is_ignored(const char *name)
{
    Span span = span_of(name);
    if (!span_starts(span, "x-"))
        return span_starts_any(span, standard_starts) || span_ends(span, "-date") ||
               span_ends(span, "-since");
    for (const char *const *word = extension_words; *word; word++)
        if (strstr(name, *word))
            return true;
    return span_starts_any(span_skip(span, 2), extension_starts);
}
