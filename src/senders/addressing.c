#include "senders/addressing.h"

#include "mime/kept_mail.h"
#include "senders/field_syntax.h"
#include "users/address.h"

/* The address in "Name <address>" or in a bare "address". NULL for anything else: mail programs
 * disagree on what to show for two pairs of brackets, or for text after them. */
static char *address_in(Span mailbox)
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
    g_autofree char *normal = opening ? NULL : address_normalise(text);
    return normal && strchr(normal, '@') > normal ? g_steal_pointer(&normal) : NULL;
}

/* Adds the addresses of a list until `addresses` holds `max`. Returns how many mailboxes the list
 * has. Text without "@" is none: it is a group's name, or a display name's unquoted first half. */
static unsigned add_addresses(GPtrArray *addresses, Span list, guint max)
{
    g_autofree char *clean = field_without_comments(list);
    unsigned count = 0;
    for (Span rest = span_of(clean); rest.size > 0;) {
        Span mailbox = field_cut(&rest, ",;:", NULL);
        if (span_index(mailbox, '@') == mailbox.size)
            continue;
        count++;
        char *address = addresses->len < max ? address_in(mailbox) : NULL;
        if (address)
            g_ptr_array_add(addresses, address);
    }
    return count;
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
    Addressing addressing = {.recipients = g_ptr_array_new_with_free_func(g_free),
                             .references = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) authors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    unsigned author_count = 0;
    for (Span fields = mail_finish(mail).fields; fields.size > 0;) {
        Span name = span_cut(&fields, '\0');
        Span value = span_cut(&fields, '\0');
        if (span_is(name, "from"))
            author_count += MAX(add_addresses(authors, value, 1), 1);
        else if (with_recipients && (span_is(name, "to") || span_is(name, "cc")))
            add_addresses(addressing.recipients, value, ADDRESSING_RECIPIENTS_MAX);
        else if (span_is(name, "message-id"))
            add_ids(ids, value, 1);
        else if (span_is(name, "references") || span_is(name, "in-reply-to"))
            add_ids(addressing.references, value, ADDRESSING_REFERENCES_MAX);
        else if (span_is(name, "auto-submitted"))
            addressing.is_automatic |= !span_starts(value, "no");
        else if (span_is(name, "content-type"))
            addressing.is_automatic |= span_starts(value, "multipart/report");
    }
    if (author_count == 1 && authors->len == 1)
        addressing.from = g_ptr_array_steal_index(authors, 0);
    if (ids->len > 0)
        addressing.message_id = g_ptr_array_steal_index(ids, 0);
    return addressing;
}

void addressing_clear(Addressing *addressing)
{
    g_clear_pointer(&addressing->from, g_free);
    g_clear_pointer(&addressing->recipients, g_ptr_array_unref);
    g_clear_pointer(&addressing->message_id, g_free);
    g_clear_pointer(&addressing->references, g_ptr_array_unref);
}
