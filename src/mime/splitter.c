#include "mime/splitter.h"

#include "mime/fields.h"

typedef enum State { IN_HEADER, IN_PREAMBLE, IN_BODY, IN_EPILOGUE } State;

typedef struct Multipart {
    uint64_t boundary;
    Alternative alternative;
    bool is_digest;
    bool is_alternative;
    bool is_attached;
} Multipart;

struct Splitter {
    const SplitterVisitor *visitor;
    void *context;
    State state;
    FieldPlace place;
    PartUse use;
    Oddities oddities;
    unsigned alternatives;
    unsigned depth;
    uint64_t would_be_boundary; /* if the preamble's last line looked like one */
    Transfer transfer;
    Content content;
    Fields fields;
    Multipart open[LIMIT_NESTING];
    Lines lines;
};

static void take_field(void *context, Span name, Span value)
{
    Splitter *splitter = context;
    if (name.size == 0)
        splitter->oddities |= ODD_STRAY_LINE;
    content_take_field(&splitter->content, name, value);
    if (splitter->visitor->field)
        splitter->visitor->field(splitter->context, splitter->place, name, value);
}

static void take_body(void *context, const Line *line)
{
    Splitter *splitter = context;
    if (splitter->use != PART_DECODE)
        return;
    char decoded[LIMIT_LINE_BYTES + TRANSFER_SLACK];
    size_t size = transfer_decode(&splitter->transfer, line, decoded);
    splitter->visitor->body(splitter->context, (Span){decoded, size});
}

static void begin_header(Splitter *splitter, FieldPlace place)
{
    splitter->state = IN_HEADER;
    splitter->place = place;
    splitter->content = (Content){0};
    fields_begin(&splitter->fields, place != FIELD_OF_PART);
}

static Multipart innermost(const Splitter *splitter)
{
    return splitter->depth > 0 ? splitter->open[splitter->depth - 1] : (Multipart){0};
}

/* Past the limit the new multipart takes the place of its parent, so its text is still found. */
static void open_multipart(Splitter *splitter)
{
    Span type = span_of(splitter->content.type);
    Multipart multipart = {splitter->content.boundary, innermost(splitter).alternative,
                           span_is(type, "multipart/digest"),
                           span_is(type, "multipart/alternative"), splitter->content.is_attachment};
    if (multipart.is_alternative)
        multipart.alternative = (Alternative){.group = ++splitter->alternatives};
    if (splitter->depth < LIMIT_NESTING)
        splitter->depth++;
    else
        splitter->oddities |= ODD_NESTING;
    splitter->open[splitter->depth - 1] = multipart;
    splitter->state = IN_PREAMBLE;
    splitter->would_be_boundary = 0;
}

static void end_header(Splitter *splitter)
{
    Content *content = &splitter->content;
    fields_end(&splitter->fields);
    content_settle(content, splitter->place == FIELD_OF_PART && innermost(splitter).is_digest);
    content->is_attachment |=
        splitter->place == FIELD_OF_INNER_MESSAGE || innermost(splitter).is_attached;
    splitter->use =
        splitter->visitor->begin(splitter->context, content, innermost(splitter).alternative);
    if (splitter->use == PART_ENTER) {
        splitter->visitor->end(splitter->context, false);
        begin_header(splitter, FIELD_OF_INNER_MESSAGE);
        return;
    }
    splitter->state = IN_BODY;
    splitter->transfer = (Transfer){.encoding = content->encoding};
    if (content->kind == CONTENT_MULTIPART)
        open_multipart(splitter);
    fields_release_body(&splitter->fields, take_body);
}

static void end_part(Splitter *splitter, bool part_follows)
{
    while (splitter->state == IN_HEADER)
        end_header(splitter);
    if (splitter->state == IN_EPILOGUE)
        return;
    if (splitter->use == PART_DECODE) {
        char rest[TRANSFER_SLACK];
        size_t size = transfer_finish(&splitter->transfer, rest);
        splitter->visitor->body(splitter->context, (Span){rest, size});
    }
    if (splitter->state == IN_PREAMBLE && !part_follows)
        splitter->oddities |= ODD_BOUNDARY;
    splitter->visitor->end(splitter->context, splitter->state == IN_PREAMBLE && part_follows);
    splitter->state = IN_EPILOGUE;
    splitter->use = PART_SKIP;
}

static bool has_dashes(const Line *line)
{
    return line->starts && span_starts(line->text, "--");
}

/* `line` has dashes. The boundary of an outer multipart also ends those inside it. */
static bool take_boundary(Splitter *splitter, const Line *line)
{
    if (splitter->depth == 0)
        return false;
    Span text = span_trim_end(span_skip(line->text, 2));
    uint64_t opening = content_hash_boundary(text);
    uint64_t closing =
        span_ends(text, "--") ? content_hash_boundary(span_first(text, text.size - 2)) : opening;
    unsigned depth = splitter->depth;
    while (depth > 0 && splitter->open[depth - 1].boundary != opening &&
           splitter->open[depth - 1].boundary != closing)
        depth--;
    if (depth == 0)
        return false;
    bool opens = splitter->open[depth - 1].boundary == opening;
    end_part(splitter, opens && depth == splitter->depth);
    splitter->open[depth - 1].alternative.version += splitter->open[depth - 1].is_alternative;
    splitter->depth = opens ? depth : depth - 1;
    if (opens)
        begin_header(splitter, FIELD_OF_PART);
    return true;
}

/* Some senders use another boundary than the one they declare. Dashes and then a part's header
 * give it away. The declared one stays in force. */
static bool adopt_boundary(Splitter *splitter, const Line *line)
{
    uint64_t boundary = splitter->would_be_boundary;
    splitter->would_be_boundary =
        has_dashes(line) ? content_hash_boundary(span_skip(line->text, 2)) : 0;
    if (!boundary || !line->starts ||
        !(span_starts(line->text, "content-type:") ||
          span_starts(line->text, "content-transfer-encoding:")))
        return false;
    splitter->content.boundary = boundary;
    open_multipart(splitter);
    end_part(splitter, false);
    begin_header(splitter, FIELD_OF_PART);
    return fields_take(&splitter->fields, line);
}

/* Whether the line is the first boundary of a multipart that lacks the blank line before it. */
static bool is_own_boundary(Splitter *splitter, const Line *line)
{
    if (!has_dashes(line))
        return false;
    fields_end(&splitter->fields);
    return splitter->content.boundary == content_hash_boundary(span_skip(line->text, 2));
}

/* Returns false if the line belongs to the body. */
static bool take_header(Splitter *splitter, const Line *line)
{
    while (splitter->state == IN_HEADER) {
        if (!is_own_boundary(splitter, line) && fields_take(&splitter->fields, line))
            return true;
        bool separator = fields_is_separator(&splitter->fields, line);
        end_header(splitter);
        if (separator)
            return true;
    }
    return has_dashes(line) && take_boundary(splitter, line);
}

static void take_line(void *context, const Line *line)
{
    Splitter *splitter = context;
    if (has_dashes(line) && take_boundary(splitter, line))
        return;
    if (splitter->state == IN_HEADER && take_header(splitter, line))
        return;
    if (splitter->state == IN_PREAMBLE && adopt_boundary(splitter, line))
        return;
    take_body(splitter, line);
}

Splitter *splitter_new(const SplitterVisitor *visitor, void *context)
{
    Splitter *splitter = g_new0(Splitter, 1);
    splitter->visitor = visitor;
    splitter->context = context;
    fields_init(&splitter->fields, take_field, splitter);
    lines_init(&splitter->lines, take_line, splitter);
    begin_header(splitter, FIELD_OF_MESSAGE);
    return splitter;
}

void splitter_free(Splitter *splitter)
{
    if (!splitter)
        return;
    fields_clear(&splitter->fields);
    g_free(splitter);
}

void splitter_feed(Splitter *splitter, Span bytes)
{
    lines_feed(&splitter->lines, bytes);
}

Oddities splitter_finish(Splitter *splitter)
{
    lines_finish(&splitter->lines);
    end_part(splitter, false);
    return splitter->oddities;
}
