#include "body/body.h"

#include "body/alternative.h"
#include "body/part_text.h"

typedef struct Body {
    const BodyVisitor *visitor;
    Oddities oddities;
    ShownWords *shown; /* of the version that a reader gets, while others are left to read */
    bool is_replaced;  /* whether the part at hand belongs to one of those others */
} Body;

/* Returns whether the text counts as shown. */
static bool take_text(Body *body, Span text, bool is_html)
{
    if (body->is_replaced && alternative_differs(text, body->shown)) {
        body->oddities |= ODD_ALTERNATIVE;
        body->visitor->hidden(body->visitor->context, text, span_of(""));
        return false;
    }
    if (body->shown && !body->is_replaced && is_html)
        alternative_note_shown(body->shown, text);
    body->visitor->text(body->visitor->context, text);
    return true;
}

static void read_html(Body *body, const PartText *text)
{
    const BodyVisitor *visitor = body->visitor;
    g_auto(Html) html = html_read(text->pieces[0], text->pieces[1]);
    body->oddities |= html.oddities;
    if (take_text(body, span_of_string(html.text), true))
        visitor->html(visitor->context, &html);
    else
        visitor->hidden(visitor->context, span_of(""), span_of_string(html.links));
    visitor->hidden(visitor->context, span_of_string(html.hidden_text),
                    span_of_string(html.hidden_links));
}

static void read_part(Body *body, const Part *part)
{
    g_auto(PartText) text = part_text_decode(part);
    if (part->content.kind == CONTENT_HTML) {
        read_html(body, &text);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(text.pieces) && text.pieces[i].size > 0; i++)
        take_text(body, text.pieces[i], false);
}

/* Takes the parts of the same multipart/alternative as the first out of `unread`, and reads them.
 * A reader gets the last version that has HTML (RFC 2046, 5.1.4). */
static void read_versions(Body *body, const Part **unread, size_t count)
{
    Alternative first = unread[0]->alternative;
    unsigned shown = first.version;
    for (size_t i = 0; i < count; i++)
        if (unread[i] && unread[i]->alternative.group == first.group &&
            unread[i]->content.kind == CONTENT_HTML)
            shown = unread[i]->alternative.version;
    g_autofree ShownWords *words = shown > first.version ? alternative_new_shown() : NULL;
    body->shown = words;
    for (int round = 0; round < 2; round++) {
        body->is_replaced = round > 0;
        for (size_t i = 0; i < count; i++)
            if (unread[i] && unread[i]->alternative.group == first.group &&
                (body->is_replaced || unread[i]->alternative.version >= shown))
                read_part(body, g_steal_pointer(&unread[i]));
    }
    body->shown = NULL;
    body->is_replaced = false;
}

static void read_parts(Body *body, const Parts *parts, bool attachments)
{
    const Part *unread[G_N_ELEMENTS(parts->list)];
    size_t count = 0;
    for (size_t i = 0; i < parts->count; i++)
        if (parts->list[i]->size > 0 && parts->list[i]->content.is_attachment == attachments)
            unread[count++] = parts->list[i];
    for (size_t i = 0; i < count; i++) {
        if (unread[i] && unread[i]->alternative.group != 0)
            read_versions(body, unread + i, count - i);
        else if (unread[i])
            read_part(body, unread[i]);
    }
}

Oddities body_read(const Parts *parts, const BodyVisitor *visitor)
{
    Body body = {.visitor = visitor};
    read_parts(&body, parts, false);
    read_parts(&body, parts, true);
    return body.oddities;
}
