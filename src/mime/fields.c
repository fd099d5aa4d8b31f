#include "mime/fields.h"

#include "base/textfile.h"

/* Text can look like a field ("Note: ..."), so after a break only these resume the header. */
static const char *const sure_fields[] = {
    "received:", "return-path:", "delivered-to:", "from:",         "to:",      "cc:", "reply-to:",
    "subject:",  "date:",        "message-id:",   "mime-version:", "content-", "x-",  NULL,
};

void fields_init(Fields *fields, FieldHandler *on_field, void *context)
{
    *fields = (Fields){.on_field = on_field, .context = context};
    fields->field = g_string_sized_new(500);
    fields->stray = g_string_new(NULL);
    fields_begin(fields, true);
}

void fields_clear(Fields *fields)
{
    g_string_free(fields->field, TRUE);
    g_string_free(fields->stray, TRUE);
}

void fields_begin(Fields *fields, bool of_message)
{
    fields->at_start = of_message;
    fields->after_blank = false;
    fields->in_envelope = false;
}

/* The size of the name if `text` starts a field (RFC 5322, 2.2 and 4.5), or else 0. */
static size_t measure_name(Span text)
{
    size_t size = 0;
    while (size < text.size && g_ascii_isgraph(text.bytes[size]) && text.bytes[size] != ':')
        size++;
    Span rest = span_trim_start(span_skip(text, size));
    bool is_text = span_starts(text, "<") || span_starts(rest, "://");
    return span_starts(rest, ":") && !is_text ? size : 0;
}

static void extend_field(Fields *fields, Span text)
{
    span_append(fields->field, span_first(text, LIMIT_FIELD_BYTES - 1 - fields->field->len));
}

void fields_end(Fields *fields)
{
    if (fields->field->len == 0)
        return;
    Span field = span_of_string(fields->field);
    fields->on_field(fields->context, span_first(field, fields->name_size),
                     span_trim(span_skip(field, fields->name_size)));
    g_string_truncate(fields->field, 0);
}

static void start_field(Fields *fields, Span text, size_t name_size)
{
    if (fields->stray->len > 0) {
        fields->on_field(fields->context, span_of(""), span_trim(span_of_string(fields->stray)));
        g_string_truncate(fields->stray, 0);
    }
    fields->after_blank = false;
    fields->name_size = name_size;
    extend_field(fields, span_first(text, name_size));
    span_cut(&text, ':');
    extend_field(fields, span_trim_start(text));
}

static bool hold_stray(Fields *fields, Span text, bool whole)
{
    if (fields->after_blank || !whole || fields->stray->len + text.size + 2 > LIMIT_STRAY_BYTES)
        return false;
    span_append(fields->stray, text);
    g_string_append_c(fields->stray, '\n');
    return true;
}

/* Whether `text` is something that a saved file has before the header. */
static bool skip_lead_in(Fields *fields, Span *text)
{
    if (span_starts(*text, UTF8_BOM))
        *text = span_skip(*text, strlen(UTF8_BOM));
    if (text->size == 0) {
        fields->after_blank = true;
        return true;
    }
    Span unquoted = span_skip(*text, span_starts(*text, ">"));
    bool has_time = span_index(unquoted, ':') < unquoted.size || !fields->after_blank;
    fields->in_envelope = unquoted.size >= 5 && memcmp(unquoted.bytes, "From ", 5) == 0 &&
                          has_time && measure_name(unquoted) == 0;
    fields->after_blank &= !fields->in_envelope;
    fields->at_start = fields->in_envelope;
    return fields->in_envelope;
}

bool fields_take(Fields *fields, const Line *line)
{
    Span text = line->text;
    if (!line->starts) {
        if (!fields->in_envelope)
            extend_field(fields, text);
        return true;
    }
    if (fields->at_start && skip_lead_in(fields, &text))
        return true;
    if (text.size == 0)
        return false;
    if (fields->field->len > 0 && (text.bytes[0] == ' ' || text.bytes[0] == '\t')) {
        if (fields->field->str[fields->field->len - 1] != ' ')
            extend_field(fields, span_of(" "));
        extend_field(fields, span_trim_start(text));
        return true;
    }
    fields_end(fields);
    size_t name_size = measure_name(text);
    bool in_doubt = fields->after_blank || fields->stray->len > 0;
    if (name_size == 0 || (in_doubt && !span_starts_any(text, sure_fields)))
        return hold_stray(fields, text, line->ends);
    start_field(fields, text, name_size);
    return true;
}

void fields_release_body(Fields *fields, LineHandler *handler)
{
    Span rest = span_of_string(fields->stray);
    while (rest.size > 0)
        handler(fields->context, &(Line){span_cut(&rest, '\n'), true, true});
    if (fields->stray->len > 0)
        g_string_truncate(fields->stray, 0);
}

bool fields_is_separator(const Fields *fields, const Line *line)
{
    return line->text.size == 0 && fields->stray->len == 0;
}

size_t fields_item_size(Span text)
{
    char opening = text.bytes[0];
    if (opening != '"' && opening != '(')
        return 1;
    size_t size = 1;
    for (int depth = 1; depth > 0 && size < text.size; size++) {
        char c = text.bytes[size];
        if (c == '\\')
            size++;
        else if (opening == '"')
            depth -= c == '"';
        else
            depth += (c == '(') - (c == ')');
    }
    return MIN(size, text.size);
}
