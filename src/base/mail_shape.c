#include "base/mail_shape.h"

#include "base/textfile.h"

enum { SAMPLE_BYTES = 64 * 1024 };

#define USE_SYNC "learn from Dovecot's mail with: hamsift sync --dovecot"
#define IS_COMPRESSED "is compressed; unpack it first, or " USE_SYNC
#define IS_UTF16 "is UTF-16 text; save the message's source as it came"
#define IS_OUTLOOKS "is in Outlook's own format; save the mail as .eml or mbox"
#define IS_OLD_MAILBOX "is an MMDF, Babyl or MBX mailbox; convert it to mbox"

/* Date is missing because many other kinds of file have it. */
static const char *const mail_fields[] = {
    "received", "return-path", "delivered-to", "from",         "sender",       "to", "cc",
    "reply-to", "subject",     "message-id",   "mime-version", "content-type", NULL,
};

/* These only give a better reason for refusing a file that has no header. */
static const struct {
    Span start;
    const char *reason;
} formats[] = {
    {SPAN("\x1f\x8b"), IS_COMPRESSED},
    {SPAN("BZh"), IS_COMPRESSED},
    {SPAN("\xfd\x37zXZ"), IS_COMPRESSED},
    {SPAN("(\xb5/\xfd"), IS_COMPRESSED},
    {SPAN("\4\"M\x18"), IS_COMPRESSED},
    {SPAN("PK\3\4"), IS_COMPRESSED},
    {SPAN("Dovecot-LZ4"), "is compressed by Dovecot; " USE_SYNC},
    {SPAN("CRYPTED\3\7"), "is encrypted by Dovecot; " USE_SYNC},
    {SPAN("-----BEGIN PGP MESSAGE"), "is encrypted; decrypt it first"},
    {SPAN("2 M1e "), "is part of a dbox store, which keeps deleted mail too; " USE_SYNC},
    {SPAN("\xff\xfe"), IS_UTF16},
    {SPAN("\xfe\xff"), IS_UTF16},
    {SPAN("\xd0\xcf\x11\xe0"), IS_OUTLOOKS},
    {SPAN("!BDN"), IS_OUTLOOKS},
    {SPAN("\1\1\1\1"), IS_OLD_MAILBOX},
    {SPAN("BABYL OPTIONS"), IS_OLD_MAILBOX},
    {SPAN("*mbx*"), IS_OLD_MAILBOX},
    {SPAN("// <!-- <mdb:mork"), "is Thunderbird's index; the mail is in the file without .msf"},
};

typedef enum Start { START_OTHER, START_MAIL, START_FETCH_OUTPUT } Start;

Span mail_shape_skip_lead(Span bytes)
{
    return span_trim_start(span_skip(bytes, span_starts(bytes, UTF8_BOM) ? strlen(UTF8_BOM) : 0));
}

/* Empty unless `line` starts a field. RFC 5322 allows any printable name, but by that rule a log's
 * time stamp or a line of JSON would be a field too. */
static Span field_name(Span line)
{
    Span name = span_trim_end(span_first(line, span_index(line, ':')));
    bool is_name = span_index(line, ':') < line.size && g_ascii_isalpha(line.bytes[0]);
    for (size_t i = 0; is_name && i < name.size; i++)
        is_name = g_ascii_isalnum(name.bytes[i]) || (name.bytes[i] && strchr("-_.", name.bytes[i]));
    return span_first(name, is_name ? name.size : 0);
}

/* Nothing after the first field of mail counts. A mail server puts such a field on top, so a sender
 * cannot write a message that is refused here. */
static Start read_start(Span bytes, Span *top)
{
    static const char *const fetch_labels[] = {"text:", "hdr:", "body:", NULL};
    bool is_in_field = false;
    bytes = mail_shape_skip_lead(bytes);
    for (Span rest = bytes; rest.size > 0;) {
        if (top)
            *top = span_between(bytes.bytes, rest.bytes);
        Span line = span_trim_end(span_cut(&rest, '\n'));
        Span name = field_name(line);
        if (span_is_any(name, mail_fields))
            return START_MAIL;
        if (span_is_any(line, fetch_labels))
            return START_FETCH_OUTPUT;
        bool is_folded = is_in_field && (span_starts(line, " ") || span_starts(line, "\t"));
        bool is_envelope =
            span_starts(line, ">from ") || span_starts(line, "from ") || span_is(line, "from");
        if ((name.size == 0 && !is_folded && !is_envelope) || span_index(line, '\0') < line.size)
            break;
        is_in_field = !is_envelope;
    }
    return START_OTHER;
}

static const char *why_unreadable(Span bytes, Start start)
{
    if (start == START_FETCH_OUTPUT)
        return "is the output of doveadm fetch; " USE_SYNC;
    for (size_t i = 0; start == START_OTHER && i < G_N_ELEMENTS(formats); i++) {
        Span magic = formats[i].start;
        if (bytes.size >= magic.size && memcmp(bytes.bytes, magic.bytes, magic.size) == 0)
            return formats[i].reason;
    }
    Span sample = span_first(bytes, SAMPLE_BYTES);
    if (start == START_OTHER && span_index(sample, '\0') < sample.size)
        return "is binary data, not mail; if it comes from Dovecot's store, use: hamsift sync "
               "--dovecot";
    Span after_cr = span_skip(sample, span_index(sample, '\r') + 1);
    if (span_index(sample, '\n') == sample.size && span_index(after_cr, '\r') < after_cr.size)
        return "has lines that end in CR alone; convert it with: tr '\\r' '\\n'";
    return mail_shape_skip_lead(bytes).size == 0 ? "is empty" : NULL;
}

bool mail_shape_needs_dovecot(const char *reason)
{
    return g_str_has_suffix(reason, USE_SYNC);
}

Span mail_shape_top_fields(Span bytes)
{
    Span top;
    return read_start(bytes, &top) == START_MAIL ? top : span_of("");
}

const char *mail_shape_why_not_text(Span bytes)
{
    return why_unreadable(bytes, read_start(bytes, NULL));
}

const char *mail_shape_why_not_mail(Span bytes)
{
    Start start = read_start(bytes, NULL);
    const char *reason = why_unreadable(bytes, start);
    if (reason || start == START_MAIL)
        return reason;
    return "is not mail: it does not start with a header that has From, To, Subject or the like; "
           "save the message's source as .eml or mbox";
}
