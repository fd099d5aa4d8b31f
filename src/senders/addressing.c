#include "senders/addressing.h"

#include "mime/kept_mail.h"
#include "mime/limits.h"
#include "senders/field_syntax.h"
#include "users/address.h"

/* Whether `normal` is what was written, but for letter case and IDNA. Folding makes an "s" of a
 * long s, and drops quotes and a final dot. To a DMARC checker, each of those is another domain.
 * So may be what follows the first of two "@". */
static bool is_spelled_plainly(const char *written, const char *normal)
{
    if (strchr(written, '@') != strrchr(written, '@'))
        return false;
    if (g_ascii_strcasecmp(written, normal) == 0)
        return true;
    const char *domain = strrchr(normal, '@') + 1;
    const char *written_domain = strrchr(written, '@') + 1;
    g_autofree char *encoded = g_hostname_to_ascii(domain);
    return (g_str_is_ascii(written) || !g_str_is_ascii(normal)) &&
           (g_ascii_strcasecmp(written_domain, domain) == 0 ||
            (encoded && g_ascii_strcasecmp(written_domain, encoded) == 0));
}

/* The address in "Name <address>" or in a bare "address". NULL for anything else: mail programs
 * disagree on what to show for two pairs of brackets, or for text after them. */
static char *address_in(Span mailbox, bool *is_plain)
{
    char opening;
    Span address = field_cut(&mailbox, "<", &opening);
    if (opening) {
        char closing;
        address = field_cut(&mailbox, ">", &closing);
        if (!closing || span_trim(mailbox).size > 0)
            return NULL;
    }
    address = span_trim(address);
    g_autofree char *text = g_strndup(address.bytes, address.size);
    field_cut(&address, " \t<", &opening);
    g_autofree char *normal = opening || !strchr(text, '@') ? NULL : address_normalise(text);
    if (!normal || *normal == '@' || !strchr(normal, '@'))
        return NULL;
    if (is_plain)
        *is_plain = is_spelled_plainly(text, normal);
    return g_steal_pointer(&normal);
}

/* Adds the addresses of a list until `addresses` holds `max`. Returns how many mailboxes the list
 * has. Text without "@" is none: it is a group's name, or a display name's unquoted first half.
 * `is_plain`, unless NULL, is set for the last address. */
static unsigned add_addresses(GPtrArray *addresses, Span list, guint max, bool *is_plain)
{
    g_autofree char *clean = field_without_comments(list);
    unsigned count = 0;
    for (Span rest = span_of(clean); rest.size > 0;) {
        Span mailbox = field_cut(&rest, ",;:", NULL);
        if (span_index(mailbox, '@') == mailbox.size)
            continue;
        count++;
        char *address = addresses->len < max ? address_in(mailbox, is_plain) : NULL;
        if (address)
            g_ptr_array_add(addresses, address);
    }
    return count;
}

char *addressing_one_address(const char *text)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    return add_addresses(found, span_of(text), 1, NULL) == 1 && found->len == 1
               ? g_ptr_array_steal_index(found, 0)
               : NULL;
}

/* Returns how many authors a From field may name. One that was cut short may name another, and
 * so may one with a comment that is never closed. */
static unsigned add_authors(GPtrArray *authors, Span value, bool *is_plain)
{
    unsigned count = add_addresses(authors, value, ADDRESSING_AUTHORS_MAX, is_plain);
    return MAX(count, 1) + (value.size >= LIMIT_VALUE_BYTES || field_is_left_open(value));
}

/* Keeps the last `max` in `ids`. */
static void add_ids(GPtrArray *ids, Span list, guint max)
{
    for (span_cut(&list, '<'); list.size > 0; span_cut(&list, '<')) {
        Span id = span_trim(span_cut(&list, '>'));
        if (id.size > 0)
            g_ptr_array_add(ids, g_strndup(id.bytes, id.size));
    }
    if (ids->len > max)
        g_ptr_array_remove_range(ids, 0, ids->len - max);
}

Addressing addressing_of(Mail *mail, bool with_recipients)
{
    Addressing addressing = {.authors = g_ptr_array_new_with_free_func(g_free),
                             .recipients = g_ptr_array_new_with_free_func(g_free),
                             .references = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    unsigned author_count = 0;
    bool is_plain = false;
    Kept kept = mail_finish(mail);
    for (Span fields = kept.fields; fields.size > 0;) {
        Span name = span_cut(&fields, '\0');
        Span value = span_cut(&fields, '\0');
        if (span_is(name, "from"))
            author_count += add_authors(addressing.authors, value, &is_plain);
        else if (with_recipients && (span_is(name, "to") || span_is(name, "cc")))
            add_addresses(addressing.recipients, value, ADDRESSING_RECIPIENTS_MAX, NULL);
        else if (span_is(name, "message-id"))
            add_ids(ids, value, 1);
        else if (span_is(name, "references") || span_is(name, "in-reply-to"))
            add_ids(addressing.references, value, ADDRESSING_REFERENCES_MAX);
        else if (span_is(name, "auto-submitted"))
            addressing.is_automatic |= !span_starts(value, "no");
        else if (span_is(name, "content-type"))
            addressing.is_automatic |= span_starts(value, "multipart/report");
    }
    /* Among the fields that were not kept there may be a second From. */
    if (author_count == 1 && is_plain && !(kept.oddities & ODD_HEADER_SIZE))
        addressing.from = g_strdup(addressing.authors->pdata[0]);
    if (ids->len > 0)
        addressing.message_id = g_ptr_array_steal_index(ids, 0);
    return addressing;
}

void addressing_clear(Addressing *addressing)
{
    g_clear_pointer(&addressing->authors, g_ptr_array_unref);
    g_clear_pointer(&addressing->from, g_free);
    g_clear_pointer(&addressing->recipients, g_ptr_array_unref);
    g_clear_pointer(&addressing->message_id, g_free);
    g_clear_pointer(&addressing->references, g_ptr_array_unref);
}
