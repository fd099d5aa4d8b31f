#include "mime/filter_marks.h"
#include "mime/ignored_fields.h"
#include "mime/kept_mail.h"
#include "mime/splitter.h"

#include <xxhash.h>

static const char *const essential_fields[] = {"subject", "from", "to", "reply-to"};

/* Splits the message itself, or a transfer-encoded message in the one a level above. */
typedef struct Level {
    Mail *mail;
    Splitter *splitter;
    unsigned depth;
} Level;

struct Mail {
    Level levels[LIMIT_ENCODED_NESTING + 2]; /* the last never has a splitter */
    GString *fields;
    GString *authentication_results;
    size_t ordinary_count;
    size_t ordinary_size;
    bool has_essential[G_N_ELEMENTS(essential_fields)];
    Oddities oddities;
    uint64_t id_hash;
    bool is_flagged;
    Parts parts;
};

static bool make_room(Mail *mail, Span name, size_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(essential_fields); i++) {
        if (span_is(name, essential_fields[i]) && !mail->has_essential[i]) {
            mail->has_essential[i] = true;
            return true;
        }
    }
    if (mail->ordinary_count == LIMIT_FIELDS || mail->ordinary_size + size > LIMIT_HEADER_BYTES)
        return false;
    mail->ordinary_count++;
    mail->ordinary_size += size;
    return true;
}

static void append_value(GString *values, Span value)
{
    while (value.size > 0)
        span_append(values, span_cut(&value, '\0'));
    g_string_append_c(values, '\0');
}

static void keep_field(Mail *mail, Span name, Span value)
{
    char buffer[LIMIT_LABEL_BYTES];
    name = span_lower(name, buffer, sizeof buffer);
    /* The site's own checkers put theirs at the top, so a sender cannot crowd those out. */
    if (span_is(name, "authentication-results") &&
        mail->authentication_results->len < LIMIT_FIELD_BYTES)
        append_value(mail->authentication_results, value);
    if (span_is(name, "message-id"))
        mail->id_hash = XXH3_64bits(value.bytes, value.size);
    if (field_is_ignored(buffer)) {
        mail->is_flagged |= filter_marks_say_spam(name, value);
        return;
    }
    if (value.size > LIMIT_VALUE_BYTES)
        mail->oddities |= ODD_FIELD_SIZE;
    value = span_first(value, LIMIT_VALUE_BYTES);
    if (!make_room(mail, name, name.size + value.size + 2)) {
        mail->oddities |= ODD_HEADER_SIZE;
        return;
    }
    span_append(mail->fields, (Span){name.bytes, name.size + 1});
    append_value(mail->fields, value);
}

static void take_field(void *context, FieldPlace place, Span name, Span value)
{
    const Level *level = context;
    if (place == FIELD_OF_MESSAGE && level->depth == 0)
        keep_field(level->mail, name, value);
    else if (name.size == 0 || (place != FIELD_OF_PART && span_is(name, "subject")))
        keep_field(level->mail, span_of(""), value);
}

static void open_level(Mail *mail, unsigned depth);

static PartUse begin_part(void *context, const Content *content, Alternative alternative)
{
    const Level *level = context;
    Mail *mail = level->mail;
    /* An invitation or a report is shown beside the text, whichever version of that is chosen. */
    bool is_version = content->syntax == SYNTAX_NONE || span_has(span_of(content->type), "xhtml");
    parts_begin(&mail->parts, content,
                level->depth == 0 && is_version ? alternative : (Alternative){0});
    mail->parts.list[mail->parts.count - 1]->content.is_attachment |= level->depth > 0;
    if (content->kind != CONTENT_MESSAGE)
        return content->kind == CONTENT_OTHER ? PART_SKIP : PART_DECODE;
    if (content->encoding == ENCODING_NONE)
        return PART_ENTER;
    if (level->depth < LIMIT_ENCODED_NESTING) {
        parts_end(&mail->parts, false);
        open_level(mail, level->depth + 1);
    } else {
        mail->oddities |= ODD_NESTING; /* it is read as plain text */
    }
    return PART_DECODE;
}

static void take_body(void *context, Span decoded)
{
    const Level *level = context;
    if (level[1].splitter)
        splitter_feed(level[1].splitter, decoded);
    else
        parts_append(&level->mail->parts, decoded);
}

static void close_level(Level *level)
{
    level->mail->oddities |= splitter_finish(level->splitter);
    splitter_free(level->splitter);
    level->splitter = NULL;
}

static void end_part(void *context, bool was_preamble)
{
    Level *level = context;
    if (level[1].splitter)
        close_level(level + 1);
    else
        parts_end(&level->mail->parts, !was_preamble);
}

static void open_level(Mail *mail, unsigned depth)
{
    static const SplitterVisitor visitor = {take_field, begin_part, take_body, end_part};
    Level *level = &mail->levels[depth];
    *level = (Level){mail, splitter_new(&visitor, level), depth};
}

Mail *mail_new(void)
{
    Mail *mail = g_new0(Mail, 1);
    mail->authentication_results = g_string_new("");
    mail->fields = g_string_sized_new(4000);
    open_level(mail, 0);
    return mail;
}

void mail_free(Mail *mail)
{
    if (!mail)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(mail->levels); i++)
        splitter_free(mail->levels[i].splitter);
    parts_clear(&mail->parts);
    g_string_free(mail->fields, TRUE);
    g_string_free(mail->authentication_results, TRUE);
    g_free(mail);
}

void mail_feed(Mail *mail, const char *bytes, size_t size)
{
    g_return_if_fail(mail->levels[0].splitter);
    splitter_feed(mail->levels[0].splitter, (Span){bytes, size});
}

Kept mail_finish(Mail *mail)
{
    if (mail->levels[0].splitter)
        close_level(&mail->levels[0]);
    return (Kept){span_of_string(mail->fields),
                  span_of_string(mail->authentication_results),
                  &mail->parts,
                  mail->oddities | mail->parts.oddities,
                  mail->id_hash,
                  mail->is_flagged};
}
